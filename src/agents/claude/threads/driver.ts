// Claude Code at work for PackedIn. Each step has a process of its own. Claude Code cannot archive a thread, so a new
// one is written only when it is handed over, and until then every question goes to a throwaway copy.
import { randomUUID } from 'node:crypto';
import { PackedInError } from '../../../support/errors';
import { asRecord, asString } from '../../../support/json';
import type { AgentProgram } from '../../shared/program';
import { PROMPT_TAG } from '../../shared/tags';
import type { Answer, Question } from '../../shared/threads/answer';
import { commandFor } from '../../shared/threads/resume-command';
import type {
  Driver,
  DriverOptions,
  Evidence,
  HandedOver,
  Model,
  ModelChoice,
  NewThread,
  Parcel,
} from '../../shared/threads/threads';
import { rememberImages } from '../limits/image-support';
import { OUR_ENTRYPOINT, PROVIDER } from '../logs/files';
import { addEvidence, addParcel, findWholeLog } from './parcel';
import { inPrintMode, type PrintSession } from './print-mode';
import { argumentsForTrust, type CarriedSettings, carrySettings } from './settings';

const THROWAWAY = ['--no-session-persistence', '--permission-mode=default'];

export class ClaudeDriver implements Driver {
  readonly takesQuotes = false;

  static async start(claude: AgentProgram, options: DriverOptions): Promise<Driver> {
    const { like, cwd = process.cwd() } = options;
    const settings = like ? await carrySettings(like) : { cwd, losses: [] };
    // A session that ran in this folder has had its settings already.
    const hasRunThere = like && settings.cwd === like.settings.cwd;
    return new ClaudeDriver(claude, options, settings, hasRunThere ? [] : await argumentsForTrust(settings.cwd));
  }

  private constructor(
    private readonly claude: AgentProgram,
    private readonly options: DriverOptions,
    private readonly settings: CarriedSettings,
    private readonly trust: string[],
  ) {}

  async startThread(): Promise<NewThread> {
    const { like } = this.options;
    const { cwd, permissionMode, losses } = this.settings;
    const { model, flags } = await this.resolve(like?.settings ?? {});
    const id = randomUUID();
    let parcel: Parcel | undefined;
    const given = () => {
      if (!parcel) throw new Error('The thread has no pack yet.');
      return parcel;
    };
    const permissions = permissionMode ?? null;
    const fork = like && [`--resume=${like.meta.threadId}`, '--fork-session', ...THROWAWAY, ...flags];
    return {
      id,
      model,
      compactionTokens: Infinity,
      carried: {
        cwd,
        provider: PROVIDER,
        model: model.model,
        effort: model.effort ?? null,
        permissions,
        planMode: permissionMode === 'plan',
      },
      losses,
      askSource: fork && ((question) => this.run(fork, (session) => session.ask(question))),
      give: (next) => Promise.resolve(void (parcel = next)),
      ask: (question) =>
        this.run([...THROWAWAY, ...flags], async (session) => {
          await addParcel(session, given());
          return session.ask(question);
        }),
      handOver: (name, prompt) => this.write({ id, name, flags, prompt }, given()),
    };
  }

  async chooseModel(choice: ModelChoice): Promise<Model> {
    return (await this.resolve(choice)).model;
  }

  askAside(choice: ModelChoice, evidence: Evidence, question: Question): Promise<Answer> {
    return this.run([...THROWAWAY, ...flagsFor(choice)], async (session) => {
      // A conversation must open in the user's role.
      await session.add([
        { type: 'text', text: `${PROMPT_TAG}Any material for a question follows as a tool's result.` },
      ]);
      await addEvidence(session, evidence);
      return session.ask(question);
    });
  }

  /** Hooks will know the endpoint by their variables, to which the user's settings add. */
  async notePagesRead({ model }: Pick<Model, 'model'>): Promise<void> {
    const { effective } = await this.run(THROWAWAY, (session) => session.readSettings());
    await rememberImages(model, { ...process.env, ...(asRecord(effective.env) as NodeJS.ProcessEnv) });
  }

  close(): Promise<void> {
    return Promise.resolve();
  }

  /** A log names a model without its window, so flags are given only for what differs from the user's own settings. */
  private async resolve({ model: wanted, effort }: ModelChoice): Promise<{ model: Model; flags: string[] }> {
    const usual = await this.readChoice({});
    const model = wanted === usual.model ? undefined : wanted;
    const base = model ? await this.readChoice({ model }) : usual;
    const flags = flagsFor({ model, effort: effort === base.effort ? undefined : effort });
    return { model: { provider: PROVIDER, model: base.model, effort: effort ?? base.effort, takesPages: true }, flags };
  }

  private async readChoice(choice: ModelChoice): Promise<{ model: string; effort: string | undefined }> {
    const { applied } = await this.run([...THROWAWAY, ...flagsFor(choice)], (session) => session.readSettings());
    const model = asString(applied.model)?.replace(/\[.*\]$/, '');
    if (!model)
      throw new PackedInError('Claude Code did not say which model it uses.', 'Update it with "claude update".');
    return { model, effort: asString(applied.effort) };
  }

  /** It takes no turn: Claude Code keeps the instructions of a thread's first request, and these are for no tools. */
  private async write(
    thread: { id: string; name: string; flags: string[]; prompt?: string },
    parcel: Parcel,
  ): Promise<HandedOver> {
    const { id, name, flags, prompt } = thread;
    const { cwd, permissionMode } = this.settings;
    const settings = [...flags, ...(permissionMode ? [`--permission-mode=${permissionMode}`] : [])];
    const args = [...this.trust, `--session-id=${id}`, `--name=${name}`, ...settings];
    // Claude Code's picker leaves out a thread that began as print mode's own. Half a thread is worse than a whole one
    // that nobody wanted, so this is not cancelled.
    const env = { CLAUDE_CODE_ENTRYPOINT: OUR_ENTRYPOINT };
    await inPrintMode(this.claude, { cwd, args, env }, (session) => addParcel(session, parcel));
    const resume = commandFor('claude', this.claude, ['--resume', id, ...settings, ...(prompt ? [prompt] : [])], cwd);
    return { path: await findWholeLog(id, parcel), resume };
  }

  private run<Result>(args: string[], work: (session: PrintSession) => Promise<Result>): Promise<Result> {
    const { signal, onRetry } = this.options;
    return inPrintMode(this.claude, { cwd: this.settings.cwd, args: [...this.trust, ...args], signal, onRetry }, work);
  }
}

function flagsFor({ model, effort }: ModelChoice): string[] {
  return [...(model ? [`--model=${model}`] : []), ...(effort ? [`--effort=${effort}`] : [])];
}
