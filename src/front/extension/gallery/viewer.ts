import * as vscode from 'vscode';
import type { Services } from '../host/services';
import { loadWebview } from '../host/webview';
import { changeSetting, readBudget } from '../settings';
import type { Pins } from '../transcript/pins';
import type { Transcripts } from '../transcript/transcripts';
import { viewerRequestSchema, type ViewerRequest } from './messages';
import { PackWebview } from './pack-webview';
import type { PackSelection } from './selection';
import type { Destination, Point, ViewerModel } from '../../../features/gallery/views';

export const VIEWER_TYPE = 'packedin.viewer';

/** The editor tab that shows a pack in full: its pages, its briefing, and what it keeps and leaves out. */
export class Viewer implements vscode.WebviewPanelSerializer {
  private panel: vscode.WebviewPanel | undefined;
  private page: PackWebview<ViewerModel> | undefined;
  /** Held until the page is listening. */
  private destination: Destination | undefined;
  private listening = false;

  constructor(
    private readonly services: Services,
    private readonly selection: PackSelection,
    private readonly pins: Pins,
    private readonly transcripts: Transcripts,
  ) {}

  get isVisible(): boolean {
    return this.panel?.visible ?? false;
  }

  open(to: Destination): void {
    if (this.listening) this.page?.post({ type: 'go', to });
    else this.destination = to;
    if (this.panel) this.panel.reveal();
    else this.adopt(vscode.window.createWebviewPanel(VIEWER_TYPE, 'Pack', vscode.ViewColumn.Active));
  }

  deserializeWebviewPanel(panel: vscode.WebviewPanel): Promise<void> {
    if (this.panel) panel.dispose();
    else this.adopt(panel);
    return Promise.resolve();
  }

  private adopt(panel: vscode.WebviewPanel): void {
    const { services, selection } = this;
    const page = new PackWebview<ViewerModel>(services, selection, panel.webview);
    this.panel = panel;
    this.page = page;
    panel.iconPath = vscode.Uri.joinPath(services.context.extensionUri, 'media', 'icon.png');
    const refresh = () => this.listening && this.refresh(page);
    const subscriptions = vscode.Disposable.from(
      loadWebview(services, panel.webview, {
        bundle: 'viewer',
        incoming: viewerRequestSchema,
        onReady: () => {
          if (this.destination) page.post({ type: 'go', to: this.destination });
          this.destination = undefined;
          this.listening = true;
          return refresh();
        },
        onMessage: (request) => this.answer(request, page),
      }),
      // A hidden tab loses its page, and loads it again when it is shown.
      panel.onDidChangeViewState(() => (this.listening &&= panel.visible)),
      selection.onDidChange(refresh),
      vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('packedin') && refresh()),
    );
    panel.onDidDispose(() => {
      subscriptions.dispose();
      this.panel = this.page = undefined;
      this.listening = false;
    });
  }

  private async refresh(page: PackWebview<ViewerModel>): Promise<void> {
    const { selection } = this;
    const pack = await page.sendPack();
    if (this.panel) this.panel.title = pack?.draft ? 'Draft Pack' : `Pack ${pack?.id ?? ''}`;
    await page.load('pins', (packId) => selection.worker.run('reviewPins', { ...selection.source, packId }));
    await page.load('budget', async (packId) =>
      selection.worker.run('describeBudget', { packId, setting: readBudget() }),
    );
    await page.load('pinWarning', () => selection.slowWorker.run('warnOfPins', selection.source));
  }

  private async answer(request: ViewerRequest, page: PackWebview<ViewerModel>): Promise<unknown> {
    const { worker, source } = this.selection;
    switch (request.type) {
      case 'loadPage':
        return page.load('page', (packId) => worker.run('readPage', { ...request, packId }));
      case 'openText':
        return this.openText(request);
      case 'loadBriefing':
        return page.load('briefing', (packId) => worker.run('readBriefing', { packId }));
      case 'loadReview':
        return page.load('review', (packId) => worker.run('reviewEvents', { ...request, packId }));
      case 'setBudget':
        return this.setBudget(request.budget);
      case 'pin':
        return this.pins.add(source, { address: request.address, label: request.label });
      case 'pinNote':
        await this.pins.add(source, { note: request.text });
        page.post({ type: 'update', changes: { pinnedNote: { text: request.text } } });
        return undefined;
      case 'unpin':
        return this.pins.remove(source, request.id);
      case 'continue':
        return vscode.commands.executeCommand('packedin.packAndContinue', { sessionPath: source.sessionPath });
      default:
        return page.answer(request);
    }
  }

  private async openText({ page, at }: { page: number; at: Point | number }): Promise<void> {
    const { worker, source } = this.selection;
    const origin = source.packId && (await worker.run('findOrigin', { packId: source.packId, page, at }));
    if (!origin) return;
    if ('spot' in origin) await this.transcripts.open(source, origin.spot);
    else await this.transcripts.openFileAt(origin.file, origin.position);
  }

  private async setBudget(text: string): Promise<void> {
    const { packId, sessionPath } = this.selection.source;
    if (!packId) return;
    const budget = await this.selection.worker.run('checkBudget', { packId, text });
    await this.selection.worker.run('sizeRestoresAlike', budget);
    await changeSetting('budget', budget);
    this.services.storeChanged.fire();
    if (sessionPath) await this.selection.preview(sessionPath);
  }
}
