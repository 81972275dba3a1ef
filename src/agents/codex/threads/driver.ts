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
import { describeModel } from '../app-server/abilities';
import { AppServer } from '../app-server/client';
import { evidenceItems, parcelItems } from '../app-server/injected-items';
import { reportRetries } from '../app-server/model-error';
import { type CodexThread, startThread } from '../app-server/new-thread';
import type { Config, Goal } from '../app-server/protocol';
import { openSideThread, resolveModel } from '../app-server/side-thread';
import { type CarriedSettings, carryDeveloperInstructions, carrySettings } from '../app-server/thread-settings';
import { archiveThread, injectItems, nameThread, unfinishedGoal } from '../app-server/threads';
import { ask } from '../app-server/turn';
import { rememberImages } from '../limits/image-support';
import type { CodexProgram } from '../locate';
import { buildResumeCommand } from '../resume-command';
import { readDeveloperInstructions } from '../rollouts/developer-instructions';
import { moveGoal } from './goal';

export class CodexDriver implements Driver {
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
    const { codex, server, source } = this;
    if (!source) throw new Error('A new thread needs one to be like.');
    const config = await server.readConfig(this.cwd);
    const instructions = await readDeveloperInstructions(source.meta.path);
    const thread = await startThread(server, carryDeveloperInstructions(source.carried, instructions, config));
    const goal = await unfinishedGoal(server, source.meta.threadId);
    const { id, path, settings } = thread;
    const askFork = async (forkOf: string, question: Question) =>
      ask(server, { ...question, threadId: await openSideThread(server, { ...settings, forkOf }) });
    return {
      id,
      model: await this.describe(settings, config),
      compactionTokens: config.model_auto_compact_token_limit ?? Infinity,
      carried: whatIsCarried(thread, goal),
      losses: settings.losses,
      // In Codex 0.177 a fork with the source's model, effort and tier keeps its cache key and its prefix. So does the
      // daemon's `thread/sample`, but that reports no retries, and waits in silence while the network is down.
      askSource: (question) => askFork(source.meta.threadId, question),
      give: (parcel) => injectItems(server, id, parcelItems(parcel, config.tool_output_token_limit ?? undefined)),
      ask: (question) => askFork(id, question),
      // It has no overrides, because those would persist.
      takeFirstTurn: (prompt) => ask(server, { threadId: id, prompt }),
      archive: () => archiveThread(server, id),
      async handOver(name, prompt) {
        await nameThread(server, id, name);
        await server.close();
        const resume = await buildResumeCommand(codex, id, settings, config, prompt);
        return { path, resume, settle: goal && (() => moveGoal(codex, goal, source.meta.threadId, id)) };
      },
    };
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
