// Codex at work for PackedIn, through an app-server of our own.
import type { Answer, Question } from '../../shared/threads/answer';
import type {
  Carried,
  Driver,
  DriverOptions,
  Evidence,
  KnownThread,
  Model,
  ModelChoice,
  NewThread,
} from '../../shared/threads/threads';
import { commandFor } from '../../shared/threads/resume-command';
import { describeModel } from '../app-server/abilities';
import { AppServer } from '../app-server/client';
import { evidenceItems, parcelItems } from '../app-server/injected-items';
import { reportRetries } from '../app-server/model-error';
import { type CodexThread, startThread } from '../app-server/new-thread';
import type { Config, Goal } from '../app-server/protocol';
import { openSideThread, resolveModel, type SideThreadOptions } from '../app-server/side-thread';
import { type CarriedSettings, carryDeveloperInstructions, carrySettings } from '../app-server/thread-settings';
import { archiveThread, injectItems, nameThread, unfinishedGoal } from '../app-server/threads';
import { ask } from '../app-server/turn';
import { rememberImages } from '../limits/image-support';
import type { CodexProgram } from '../locate';
import { buildResumeCommand } from '../resume-command';
import { readDeveloperInstructions } from '../rollouts/developer-instructions';
import { moveGoal } from './goal';

export class CodexDriver implements Driver {
  readonly takesQuotes = true;

  static async start(codex: CodexProgram, { like, cwd, signal, onRetry }: DriverOptions): Promise<Driver> {
    const source = like && { ...like, carried: await carrySettings(codex, like.settings) };
    const folder = source?.carried.cwd ?? cwd;
    const server = await AppServer.start(codex, { signal, cwd: folder });
    if (onRetry) reportRetries(server, onRetry);
    return new CodexDriver(codex, server, folder, source);
  }

  private constructor(
    private readonly codex: CodexProgram,
    private readonly server: AppServer,
    private readonly cwd: string | undefined,
    private readonly source: (KnownThread & { carried: CarriedSettings }) | undefined,
  ) {}

  async startThread(): Promise<NewThread> {
    const config = await this.server.readConfig(this.cwd);
    return this.source ? this.startLike(this.source, config) : this.startAsConfigured(config);
  }

  async chooseModel(choice: ModelChoice): Promise<Model> {
    return this.describe(await resolveModel(this.server, choice));
  }

  async askAside(choice: ModelChoice, { form, pages, text }: Evidence, question: Question): Promise<Answer> {
    const threadId = await openSideThread(this.server, choice);
    const items = evidenceItems(form, pages, text);
    if (items.length) await injectItems(this.server, threadId, items);
    return ask(this.server, { ...question, threadId });
  }

  notePagesRead({ provider, model }: Pick<Model, 'provider' | 'model'>): Promise<void> {
    return rememberImages({ provider, model, cwd: this.cwd });
  }

  close(): Promise<void> {
    return this.server.close();
  }

  private async startLike(source: KnownThread & { carried: CarriedSettings }, config: Config): Promise<NewThread> {
    const { codex, server } = this;
    const { threadId, path } = source.meta;
    const instructions = await readDeveloperInstructions(path);
    const thread = await startThread(server, carryDeveloperInstructions(source.carried, instructions, config));
    const goal = await unfinishedGoal(server, threadId);
    const { id, settings } = thread;
    return {
      ...(await this.drive(id, settings, config)),
      carried: whatIsCarried(thread, goal),
      losses: settings.losses,
      // In Codex 0.177 a fork with the source's model, effort and tier keeps its cache key and its prefix. So does the
      // daemon's `thread/sample`, but that reports no retries, and waits in silence while the network is down.
      askSource: (question) => this.askFork({ ...settings, forkOf: threadId }, question),
      handOver: async (name, prompt) => {
        await this.letGo(id, name);
        const resume = await buildResumeCommand(codex, id, settings, config, prompt);
        return { path: thread.path, resume, settle: goal && (() => moveGoal(codex, goal, threadId, id)) };
      },
    };
  }

  /** Nothing is named, here or in the command that opens it, so all is as the user has set it. */
  private async startAsConfigured(config: Config): Promise<NewThread> {
    const params = { approvalPolicy: undefined, config: { notify: [] }, experimentalRawEvents: true };
    const {
      thread,
      modelProvider: provider,
      model,
      reasoningEffort,
    } = await this.server.request('thread/start', params);
    const cwd = this.cwd ?? process.cwd();
    return {
      ...(await this.drive(thread.id, { cwd, provider, model, effort: reasoningEffort ?? undefined }, config)),
      carried: { cwd, provider, model, effort: reasoningEffort, permissions: null, planMode: false },
      losses: [],
      handOver: async (name, prompt) => {
        await this.letGo(thread.id, name);
        const args = ['resume', thread.id, '-C', cwd, ...(prompt ? [prompt] : [])];
        return { path: thread.path ?? '', resume: commandFor('codex', this.codex, args, cwd) };
      },
    };
  }

  private async drive(id: string, settings: SideThreadOptions & Pick<Model, 'provider' | 'model'>, config: Config) {
    const { server } = this;
    return {
      id,
      model: await this.describe(settings, config),
      compactionTokens: config.model_auto_compact_token_limit ?? Infinity,
      give: (parcel) => injectItems(server, id, parcelItems(parcel, config.tool_output_token_limit ?? undefined)),
      ask: (question) => this.askFork({ ...settings, forkOf: id }, question),
      // It has no overrides, because those would persist.
      takeFirstTurn: (prompt) => ask(server, { threadId: id, prompt }),
      archive: () => archiveThread(server, id),
    } satisfies Partial<NewThread>;
  }

  private async askFork(fork: SideThreadOptions, question: Question): Promise<Answer> {
    return ask(this.server, { ...question, threadId: await openSideThread(this.server, fork) });
  }

  private async letGo(threadId: string, name: string): Promise<void> {
    await nameThread(this.server, threadId, name);
    await this.close();
  }

  private async describe({ provider, model }: Pick<Model, 'provider' | 'model'>, config?: Config): Promise<Model> {
    const { takesFullSizeImages, windowTokens } = await describeModel(this.codex, model, config);
    return { provider, model, takesPages: takesFullSizeImages, windowTokens };
  }
}

function whatIsCarried({ settings }: CodexThread, goal: Goal | undefined): Carried {
  const { cwd, provider, model, effort, serviceTier, sandbox, profile, approvalPolicy, planMode } = settings;
  return {
    cwd,
    provider,
    model,
    effort: effort ?? null,
    serviceTier: serviceTier ?? null,
    permissions: profile ?? sandbox.mode,
    networkAccess: sandbox.networkAccess,
    approvalPolicy,
    planMode,
    developerInstructions: settings.developerInstructions !== undefined,
    goal: goal?.objective ?? null,
  };
}
