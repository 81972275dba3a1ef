import { describeModel } from '../../agents/codex/app-server/abilities';
import { AppServer } from '../../agents/codex/app-server/client';
import type { InjectedItem } from '../../agents/codex/app-server/protocol';
import { rememberImages } from '../../agents/codex/limits/image-support';
import { locateCodex } from '../../agents/codex/locate';
import { openSideThread, resolveModel } from '../../agents/codex/app-server/side-thread';
import { injectItems } from '../../agents/codex/app-server/threads';
import { isRejection, reportRetries } from '../../agents/codex/app-server/model-error';
import { isSample } from '../sample/is-sample';
import { densityFor, rememberDensity } from '../handoff/densities';
import { evidenceItems, type InjectionForm } from '../../agents/codex/app-server/injected-items';
import { CODEX_PROFILE } from '../../agents/codex/models';
import { pageTokens } from '../../core/pages/cost';
import type { Density } from '../../core/pages/model';
import { openHistory } from '../../agents/shared/history/open';
import { PackedInError } from '../../support/errors';
import { drawPage, makeMaterial, type Material } from './material';
import type { CalibrationPlan, CalibrationRequest, CalibrationResult, DensityResult } from './model';
import { holdQuiz, type QuizMarks } from './quiz';

const DENSEST_FIRST: Density[] = ['dense', 'standard', 'large', 'text'];

/** Above the 11 in 16 that a handoff's check asks for, so that a density which passes here seldom fails there. */
const PASS_SHARE = 0.75;
const MOST_INVENTED = 2;

/** For the estimate: Codex's instructions, the questions and the answers in each call, and a page's text as text. */
const TOKENS_PER_CALL = 13_000;
const TOKENS_AS_TEXT = 11_000;

interface Hooks {
  signal?: AbortSignal;
  report?: (message: string) => void;
}

/** Works out which model would be tested and at what cost. No model is called. */
export async function planCalibration(request: CalibrationRequest, { signal }: Hooks = {}): Promise<CalibrationPlan> {
  const codex = await locateCodex(request.codexPath);
  const session = request.sessionPath ? await openHistory(request.sessionPath).facts() : undefined;
  if (session && isSample(session.meta))
    throw new PackedInError(
      'The sample is made up, so it has no model to test.',
      'Choose a session of your own, or none.',
    );
  const settings = session?.settings ?? {};
  const choice = request.model ? { provider: settings.provider, model: request.model } : settings;
  const server = await AppServer.start(codex, { signal });
  const { provider, model } = await resolveModel(server, { provider: choice.provider, model: choice.model }).finally(
    () => server.close(),
  );
  const densities = (await describeModel(codex, model)).takesFullSizeImages ? DENSEST_FIRST : ['text' as const];
  // One more call, with nothing to read, shows what the questions alone are billed at.
  const calls = densities.length + 1;
  const material = (densities.length - 1) * pageTokens(CODEX_PROFILE.pageFormat) + TOKENS_AS_TEXT;
  const estimatedTokens = calls * TOKENS_PER_CALL + material;
  const current = await densityFor(provider, model);
  const effort = request.model ? undefined : settings.effort;
  return { codexPath: request.codexPath, provider, model, effort, densities, current, calls, estimatedTokens };
}

/** Runs the reading test at each density, and keeps the densest that passes for that model. */
export async function calibrate(plan: CalibrationPlan, hooks: Hooks = {}): Promise<CalibrationResult> {
  const { provider, model } = plan;
  const server = await AppServer.start(await locateCodex(plan.codexPath), { signal: hooks.signal });
  try {
    reportRetries(server, (message) => hooks.report?.(message));
    const examiner = new Examiner(server, plan, makeMaterial());
    hooks.report?.('Measuring what the questions alone cost');
    const baseline = await examiner.sit([]);
    const results: DensityResult[] = [];
    for (const density of plan.densities) {
      hooks.report?.(`Testing the density "${density}"`);
      const { marks, inputTokens } = await examiner.sitAt(density);
      results.push({ density, passed: passes(marks), ...marks, billedTokens: inputTokens - baseline.inputTokens });
    }
    const density = results.find(({ passed }) => passed)?.density ?? null;
    if (density) await rememberDensity({ provider, model, density, setBy: 'calibration' });
    if (density && density !== 'text' && examiner.form === 'tool-output') await rememberImages(plan);
    return { provider, model, density, results, spentTokens: examiner.spentTokens };
  } finally {
    await server.close();
  }
}

function passes({ right, invented }: QuizMarks): boolean {
  return Object.values(right).every(({ count, of }) => count >= of * PASS_SHARE) && invented.count <= MOST_INVENTED;
}

interface Sitting {
  marks: QuizMarks;
  inputTokens: number;
}

/** Sets the same questions again and again, each time in a thread that has seen nothing else. */
class Examiner {
  spentTokens = 0;
  form: InjectionForm = 'tool-output';

  constructor(
    private readonly server: AppServer,
    private readonly plan: CalibrationPlan,
    private readonly material: Material,
  ) {}

  /** The page goes in just as it would in a handoff. */
  async sitAt(density: Density): Promise<Sitting> {
    const { png, text } = drawPage(this.material, density === 'text' ? 'standard' : density, CODEX_PROFILE.pageFormat);
    try {
      return await this.sit(
        density === 'text' ? evidenceItems(this.form, [], text) : evidenceItems(this.form, [png], ''),
      );
    } catch (error) {
      if (!isRejection(error) || this.form === 'quoted') throw error;
      this.form = 'quoted';
      return this.sitAt(density);
    }
  }

  async sit(items: InjectedItem[], isSecondTry = false): Promise<Sitting> {
    const threadId = await openSideThread(this.server, this.plan);
    if (items.length) await injectItems(this.server, threadId, items);
    const { value, fault, usage } = await holdQuiz(this.server, threadId, this.material.questions);
    this.spentTokens += usage.input + usage.output;
    if (value) return { marks: value, inputTokens: usage.input };
    if (!isSecondTry) return this.sit(items, true);
    throw new PackedInError(
      `The reading test could not be marked, because ${fault}, twice.`,
      'Nothing was changed. Try again, or test another model.',
    );
  }
}
