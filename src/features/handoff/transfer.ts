import { agentOf } from '../../agents/list';
import type { HandedOver, NewThread, ThreadProgram, Driver } from '../../agents/shared/threads/threads';
import { readStatus } from '../../agents/shared/sessions/log';
import { PROMPT_TAG } from '../../agents/shared/tags';
import { requestedHandoff } from '../../core/checkpoint/store';
import type { Density } from '../../core/pages/model';
import { PackedInError } from '../../support/errors';
import { deliver, type Delivery, discardThread } from './delivery';
import type { Journal } from './journal';
import type { Concern, HandoffOutcome, HandoffRequest } from './model';
import { recordConsent } from './other-agent';
import { type Plan, planHandoff, startSetting } from './plan';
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
    'The session went on while it was being handed off, twice. The new thread lacks its latest steps, and a turn that still runs is interrupted where that is possible.',
};

const isConsent = ({ kind }: Concern) => kind === 'other-company';

/** The steps of one handoff. It leaves to its caller the lock, the record's end and the archiving after a failure. */
export class Transfer {
  settle: HandedOver['settle'];
  private summary: string | undefined;
  private summaryPending: boolean;

  constructor(
    private readonly program: ThreadProgram,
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

  /** Gives the outcome or, where the source moved on and must not have, the path of its log. */
  private async attempt(path: string, mustBeCurrent: boolean): Promise<HandoffOutcome | string> {
    const { journal } = this;
    const source = await readSettledSource(path, journal);
    Object.assign(journal.record.source, { path, bytes: source.bytes });
    journal.begin('starting', `Starting ${agentOf(journal.record).name}`);
    const setting = await startSetting(this.program, source, this.request, journal);
    const { driver, move } = setting;
    try {
      const plan = await planHandoff(setting, { summary: this.summary, draft: this.summaryPending && !move });
      const unheard = plan.concerns.filter((concern) => !this.accepts(concern));
      if (unheard.length) return this.question(unheard);
      if (move && plan.concerns.some(isConsent)) await recordConsent(move);
      const delivery = await this.carryOut(driver, source, plan);
      await this.putInPicker(delivery.thread);
      const movedTo = await findIfMovedOn(source);
      if (movedTo && mustBeCurrent) {
        await discardThread(delivery.thread, journal);
        return movedTo;
      }
      if (movedTo) journal.warn(MOVED_ON.message);
      return await this.finish(source, delivery);
    } finally {
      await driver.close();
    }
  }

  private async carryOut(driver: Driver, source: Source, plan: Plan): Promise<Delivery> {
    const { journal } = this;
    const { thread, pack, packs, concerns, notices } = plan;
    journal.record.model = thread.model.model;
    for (const notice of [
      ...concerns.filter((concern) => !isConsent(concern)).map(({ message }) => message),
      ...notices,
    ])
      journal.warn(notice);
    if (this.summaryPending) this.summary = await askForSummary(thread, source, journal);
    this.summaryPending = false;
    const repack = (density: Density) => packs.build(density, { summary: this.summary });
    return deliver(driver, { thread, pack: pack.manifest.draft ? await repack(plan.density) : pack }, repack, journal);
  }

  private question(concerns: Concern[]): HandoffOutcome {
    return { outcome: 'question', session: this.journal.sessionName, concerns };
  }

  private accepts({ kind }: Concern): boolean {
    return this.request.accept?.includes(kind) ?? false;
  }

  private async putInPicker(thread: NewThread): Promise<void> {
    if (!thread.takeFirstTurn) return;
    const { name } = agentOf(this.journal.record);
    this.journal.begin('listing', `Adding the thread to ${name}'s picker`);
    const answer = await thread.takeFirstTurn(LISTING_PROMPT);
    await this.journal.spend('first turn', answer.usage);
    if (answer.usedTool)
      this.journal.warn("The model called a tool in the new thread's first turn, and was interrupted.");
    if (answer.compacted) {
      throw new PackedInError(`${name} began to compact the new thread at once.`, 'Choose a smaller budget.');
    }
  }

  private async finish(source: Source, { thread, pack }: Delivery): Promise<HandoffOutcome> {
    const { record } = this.journal;
    const { cutOff, context } = pack.manifest;
    this.journal.begin('finishing', 'Handing the thread over');
    const name = this.journal.sessionName;
    const carryOn = this.request.carryOn ?? (cutOff || (await requestedHandoff(source.status.threadId)) !== undefined);
    const { path, resume, settle } = await thread.handOver(name, carryOn ? CARRY_ON_PROMPT : undefined);
    this.settle = settle;
    const { usedTokens, windowTokens } = await readStatus(path);
    if (thread.archive) this.journal.signal?.throwIfAborted();
    record.context = {
      before: context.before,
      after: usedTokens ?? context.after,
      window: windowTokens ?? context.window,
      ...(usedTokens === null && { isEstimate: true }),
    };
    record.thread = { id: thread.id, path, name };
    return { outcome: 'done', session: name, record, resume };
  }
}
