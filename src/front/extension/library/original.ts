import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs/promises';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import * as vscode from 'vscode';
import { binaryMediaType, extensionOf } from '../../../features/library/formats';
import type { Place } from './rows';

/** Long enough to answer the editor's question about opening a link. */
const SERVED_MS = 2 * 60_000;

/** Opens the web page, PDF or DOCX itself, in the program that the user has for it. */
export async function openOriginal(root: string, { source, page }: Place): Promise<void> {
  const openAtPage = (url: string) =>
    vscode.env.openExternal(vscode.Uri.parse(page === undefined ? url : `${url}#page=${page}`));
  const file = path.resolve(root, source);
  const mediaType = binaryMediaType(extensionOf(file));
  if (/^https?:\/\//.test(source)) await openAtPage(source);
  else if (!vscode.env.remoteName) await vscode.env.openExternal(vscode.Uri.file(file));
  // The user's own programs cannot reach a file on a remote machine, and the editor shows only text.
  else if (mediaType) await openAtPage(await serveToBrowser(file, mediaType));
  else await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(file));
}

/** Serves one file for a short time on loopback, which the editor forwards, and gives its unguessable address. */
async function serveToBrowser(file: string, mediaType: string): Promise<string> {
  const bytes = await fs.readFile(file);
  const secret = randomUUID();
  const headers = { 'content-type': mediaType, 'x-content-type-options': 'nosniff', 'referrer-policy': 'no-referrer' };
  const server = http.createServer((request, response) => {
    if (request.url?.includes(secret)) response.writeHead(200, headers).end(bytes);
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  setTimeout(() => server.close(), SERVED_MS).unref();
  const { port } = server.address() as AddressInfo;
  const base = await vscode.env.asExternalUri(vscode.Uri.parse(`http://127.0.0.1:${port}/`));
  return vscode.Uri.joinPath(base, secret, path.basename(file)).toString();
}
