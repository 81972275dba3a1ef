import * as vscode from 'vscode';
import { describeError } from '../../../support/errors';
import { pathExists } from '../../../support/files';
import { storePath } from '../../../support/locations';
import { logError } from '../host/commands';
import type { Services } from '../host/services';
import type { SharedRequest } from './messages';
import type { PackSelection } from './selection';
import type { SharedModel, ToWebview } from '../../../features/gallery/views';

/** What the gallery and the viewer do alike: keep a webview's model up to date, and answer their common requests. */
export class PackWebview<Model extends SharedModel> {
  private readonly requestNumbers = new Map<keyof Model, number>();

  constructor(
    private readonly services: Services,
    private readonly selection: PackSelection,
    private readonly webview: vscode.Webview,
  ) {}

  post(message: ToWebview<Model>): void {
    void this.webview.postMessage(message);
  }

  /** Sends the pack that is shown, and gives it. */
  async sendPack(): Promise<SharedModel['pack']> {
    const changes = await this.selection.model();
    this.post({ type: 'update', changes: changes as Partial<Model> });
    return changes.pack;
  }

  /** Loads one part of the model for the pack that is shown. An answer that was overtaken is dropped. */
  async load<Part extends keyof Model>(part: Part, read: (packId: string) => Promise<Model[Part]>): Promise<void> {
    const number = (this.requestNumbers.get(part) ?? 0) + 1;
    this.requestNumbers.set(part, number);
    const { packId } = this.selection.source;
    if (!packId) return;
    const changes = await read(packId).then(
      (value) => ({ [part]: value }),
      async (error: unknown) => {
        // A draft may be replaced while it loads. Its successor is then on its way, and nothing is wrong.
        if (!(await pathExists(storePath('packs', packId)))) return {};
        logError(this.services, error);
        return { [part]: null, problem: describeError(error) };
      },
    );
    const isCurrent = this.requestNumbers.get(part) === number && this.selection.source.packId === packId;
    if (isCurrent) this.post({ type: 'update', changes: changes as Partial<Model> });
  }

  async answer(request: SharedRequest): Promise<unknown> {
    const { selection } = this;
    const run = (command: string, argument?: object) => vscode.commands.executeCommand(`packedin.${command}`, argument);
    switch (request.type) {
      case 'search':
        return this.load('search', (packId) => selection.worker.run('searchPack', { packId, query: request.query }));
      case 'searchHistory':
        return run('searchHistory', {
          ...(await selection.worker.run('findWholeHistory', selection.source)),
          query: request.query,
        });
      case 'openSource':
        return run('openSource', { ...selection.source, address: request.address, label: request.label });
      case 'run':
        return run(request.command, { sessionPath: selection.source.sessionPath });
      case 'followSession':
        selection.choose(undefined);
        return undefined;
    }
  }
}
