import * as vscode from 'vscode';
import type { EditorProxy } from '../../../support/proxy';

export function readEditorProxy(): EditorProxy {
  const http = vscode.workspace.getConfiguration('http');
  return { proxy: http.get<string>('proxy'), noProxy: http.get<string[]>('noProxy')?.slice() };
}
