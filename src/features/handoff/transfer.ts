import { AppServer } from '../../agents/codex/app-server/client';
import { reportRetries } from '../../agents/codex/app-server/model-error';
import type { NewThread } from '../../agents/codex/app-server/new-thread';
import type { Goal } from '../../agents/codex/app-server/protocol';
import { carrySettings } from '../../agents/codex/app-server/thread-settings';
import { nameThread } from '../../agents/codex/app-server/threads';
import { ask } from '../../agents/codex/app-server/turn';
import type { CodexProgram } from '../../agents/codex/locate';
import { buildResumeCommand } from '../../agents/codex/resume-command';
import { readStatus } from '../../agents/shared/sessions/log';
import { PROMPT_TAG } from '../../agents/shared/tags';
import { requestedHandoff } from '../../core/checkpoint/store';
import type { Density } from '../../core/pages/model';
import { PackedInError } from '../../support/errors';
import { deliver, type Delivery, discardThread } from './delivery';
import type { Journal } from './journal';
import type { Concern, HandoffOutcome, HandoffRequest } from './model';
import { type Plan, planHandoff } from './plan';
import { findIfMovedOn, readSettledSource, type Source } from './source';
import { askForSummary } from './summary';

const LISTING_PROMPT =
  `${PROMPT_TAG}This thread continues an earlier one. In answer to this one message, use no tool and start no work. ` +
  'Reply with the word Ready.';

const CARRY_ON_PROMPT =
  `${PROMPT_TAG}Verify that the work tree still matches the briefing that you were handed (with the verify tool, if you have ` +
  "it). Then carry on from the next step with the user's latest request.";

const MOVED_ON: Concern = {
  kind: 'moved-on',
  message:
    'The session went on while it was being handed off, twice. The new thread lacks its latest steps, and a turn that still runs is interrupted.',
};

/** The steps of one handoff. It leaves to its caller the lock, the record's end and the archiving after a failure. */
export class Transfer {
  /** The source's unfinished goal, which moves once the handoff is on record. */
  goal: Goal | undefined;
  private summary: string | undefined;
  private summaryPending: boolean;

  constructor(
    private readonly codex: CodexProgram,
    private readonly request: HandoffRequest,
    private readonly journal: Journal,
  ) {
    this.summaryPending = request.summary ?? true;
  }

  async run(): Promise<HandoffOutcome> {
    const first = await this.attempt(this.request.sessionPath, true);
    if (typeof first !== 'string') return first;
    this.journal.warn('The session went on during the handoff, so it was packed again.');
    const second = await this.attempt(first, !this.accepts(MOVED_ON));
    return typeof second === 'string' ? this.question([MOVED_ON]) : second;
  }

  /** Gives the outcome or, where the source moved on and must not have, the path of its rollout. */
  private async attempt(path: string, mustBeCurrent: boolean): Promise<HandoffOutcome | string> {
    const { codex, journal } = this;
    const source = await readSettledSource(path, journal);
    Object.assign(journal.record.source, { path, bytes: source.bytes });
    const settings = await carrySettings(codex, source.session.settings);
    journal.begin('starting', 'Starting Codex');
    const server = await AppServer.start(codex, { signal: journal.signal, cwd: settings.cwd });
    try {
      reportRetries(server, (message) => journal.report(message));
      const packing = { summary: this.summary, draft: this.summaryPending };
      const plan = await planHandoff({ codex, server, source, request: this.request, journal }, settings, packing);
      const unheard = plan.concerns.filter((concern) => !this.accepts(concern));
      if (unheard.length) return this.question(unheard);
      this.goal = plan.goal;
      const delivery = await this.carryOut(server, source, plan);
      await this.putInPicker(server, delivery.thread);
      const movedTo = await findIfMovedOn(source);
      if (movedTo && mustBeCurrent) {
        await discardThread(server, delivery.thread.id, journal);
        return movedTo;
      }
      if (movedTo) journal.warn(MOVED_ON.message);
      return await this.finish(server, source, delivery);
    } finally {
      await server.close();
    }
  }

  private async carryOut(server: AppServer, source: Source, plan: Plan): Promise<Delivery> {
    const { journal } = this;
    const { thread, pack, packs, concerns, notices } = plan;
    journal.record.model = thread.settings.model;
    for (const notice of [...concerns.map(({ message }) => message), ...notices]) journal.warn(notice);
    if (this.summaryPending) this.summary = await askForSummary(server, source, thread.settings, journal);
    this.summaryPending = false;
    const repack = (density: Density) => packs.build(density, { summary: this.summary });
    return deliver(server, { thread, pack: pack.manifest.draft ? await repack(plan.density) : pack }, repack, journal);
  }

  private question(concerns: Concern[]): HandoffOutcome {
    return { outcome: 'question', session: this.journal.sessionName, concerns };
  }

  private accepts({ kind }: Concern): boolean {
    return this.request.accept?.includes(kind) ?? false;
  }

  /** Codex lists only threads that have had a turn. This one has no overrides, because those would persist. */
  private async putInPicker(server: AppServer, thread: NewThread): Promise<void> {
    this.journal.begin('listing', "Adding the thread to Codex's picker");
    const answer = await ask(server, { threadId: thread.id, prompt: LISTING_PROMPT });
    await this.journal.spend('first turn', answer.usage);
    if (answer.usedTool)
      this.journal.warn("The model called a tool in the new thread's first turn, and was interrupted.");
    if (answer.compacted) {
      throw new PackedInError('Codex began to compact the new thread at once.', 'Choose a smaller budget.');
    }
  }

  private async finish(server: AppServer, source: Source, { thread, pack }: Delivery): Promise<HandoffOutcome> {
    const { record } = this.journal;
    const { cutOff, context } = pack.manifest;
    this.journal.begin('finishing', 'Handing the thread over');
    const name = this.journal.sessionName;
    await nameThread(server, thread.id, name);
    const config = await server.readConfig(thread.settings.cwd);
    await server.close();
    const carryOn = this.request.carryOn ?? (cutOff || (await requestedHandoff(source.status.threadId)) !== undefined);
    const resume = await buildResumeCommand(
      this.codex,
      thread.id,
      thread.settings,
      config,
      carryOn ? CARRY_ON_PROMPT : undefined,
    );
    const { usedTokens, windowTokens } = await readStatus(thread.path);
    this.journal.signal?.throwIfAborted();
    record.context = {
      before: context.before,
      after: usedTokens ?? context.after,
      window: windowTokens ?? context.window,
    };
    record.thread = { id: thread.id, path: thread.path, name };
    return { outcome: 'done', session: name, record, resume };
  }
}
