import * as vscode from 'vscode';
import { activateAgent } from './agent/activate';
import { activateCalibration } from './calibration/activate';
import { activateGallery } from './gallery/activate';
import type { Services } from './host/services';
import { activateLibrary } from './library/activate';
import { activateMemory } from './memory/activate';
import { activateVoice } from './voice/activate';

const FEATURES = [activateGallery, activateAgent, activateMemory, activateLibrary, activateVoice, activateCalibration];

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('PackedIn', { log: true });
  const storeChanged = new vscode.EventEmitter<void>();
  const never = () => new vscode.Disposable(() => undefined);
  const session = { current: undefined, onDidChange: never, onDidEndTurn: never };
  context.subscriptions.push(log, storeChanged);
  const services: Services = { context, log, session, storeChanged };
  for (const activateFeature of FEATURES) activateFeature(services);
}
