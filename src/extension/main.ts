import * as vscode from 'vscode';
import { activateAgent } from './agent/activate';
import { activateCalibration } from './calibration/activate';
import { activateGallery } from './gallery/activate';
import type { Services } from './host/services';
import { activateLibrary } from './library/activate';
import { activateMemory } from './memory/activate';
import { SessionTracker } from './tracker/tracker';
import { activateVoice } from './voice/activate';

const FEATURES = [activateGallery, activateAgent, activateMemory, activateLibrary, activateVoice, activateCalibration];

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('PackedIn', { log: true });
  const storeChanged = new vscode.EventEmitter<void>();
  context.subscriptions.push(log, storeChanged);
  const session = new SessionTracker({ context, log, storeChanged });
  const services: Services = { context, log, session, storeChanged };
  for (const activateFeature of FEATURES) activateFeature(services);
}
