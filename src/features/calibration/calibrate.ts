import { agentOf } from '../../agents/list';
import { isRejection } from '../../agents/shared/threads/model-error';
import type { Driver, Evidence } from '../../agents/shared/threads/threads';
import { installedAgent, locateProgram } from '../handoff/destination';
import { isSample } from '../sample/is-sample';
import { densityFor, rememberDensity } from '../handoff/densities';
import { pageTokens } from '../../core/pages/cost';
import type { Density } from '../../core/pages/model';
import { openHistory } from '../../agents/shared/history/open';
import { PackedInError } from '../../support/errors';
import { pathExists } from '../../support/files';
import { drawPage, makeMaterial, type Material } from './material';
import type { CalibrationPlan, CalibrationRequest, CalibrationResult, DensityResult } from './model';
import { holdQuiz, type QuizMarks } from './quiz';

const DENSEST_FIRST: Density[] = ['dense', 'standard', 'large', 'text'];

/** Above the 11 in 16 that a handoff's check asks for, so that a density which passes here seldom fails there. */
const PASS_SHARE = 0.75;
const MOST_INVENTED = 2;

/** For the estimate: the agent's instructions, the questions and the answers in each call, and a page's text as text. */
const TOKENS_PER_CALL = 13_000;
const TOKENS_AS_TEXT = 11_000;

interface Hooks {
  signal?: AbortSignal;
  report?: (message: string) => void;
}

/** Works out which model would be tested and at what cost. No model is called. */
export async function planCalibration(request: CalibrationRequest, { signal }: Hooks = {}): Promise<CalibrationPlan> {
  const session = request.sessionPath ? await openHistory(request.sessionPath).facts() : undefined;
  if (session && isSample(session.meta))
    throw new PackedInError(
      'The sample is made up, so it has no model to test.',
      'Choose a session of your own, or none.',
    );
  const settings = session?.settings ?? {};
  const choice = request.model ? { provider: settings.provider, model: request.model } : settings;
  const agent = session ? agentOf(session.meta) : await installedAgent(request);
  // A project's settings can name the server.
  const cwd = settings.cwd && (await pathExists(settings.cwd)) ? settings.cwd : undefined;
  const driver = await (await locateProgram(agent, request)).start({ cwd, signal });
  const { provider, model, takesPages } = await driver
    .chooseModel({ provider: choice.provider, model: choice.model })
    .finally(() => driver.close());
  const densities = takesPages ? DENSEST_FIRST : ['text' as const];
  // One more call, with nothing to read, shows what the questions alone are billed at.
  const calls = densities.length + 1;
  const { pageFormat, textPrice } = agent.profileOf(model);
  const material = (densities.length - 1) * pageTokens(pageFormat) + Math.round(TOKENS_AS_TEXT * textPrice);
  const estimatedTokens = calls * TOKENS_PER_CALL + material;
  const current = await densityFor(provider, model);
  const effort = request.model ? undefined : settings.effort;
  const program = { agent: agent.id, cwd, [agent.programSetting]: request[agent.programSetting] };
  return { ...program, provider, model, effort, densities, current, calls, estimatedTokens };
}

/** Runs the reading test at each density, and keeps the densest that passes for that model. */
export async function calibrate(plan: CalibrationPlan, hooks: Hooks = {}): Promise<CalibrationResult> {
  const { provider, model } = plan;
  const program = await locateProgram(agentOf(plan), plan);
  const driver = await program.start({ cwd: plan.cwd, signal: hooks.signal, onRetry: hooks.report });
  try {
    const examiner = new Examiner(driver, plan, makeMaterial());
    hooks.report?.('Measuring what the questions alone cost');
    const baseline = await examiner.sit([], '');
    const results: DensityResult[] = [];
    for (const density of plan.densities) {
      hooks.report?.(`Testing the density "${density}"`);
      const { marks, inputTokens } = await examiner.sitAt(density);
      results.push({ density, passed: passes(marks), ...marks, billedTokens: inputTokens - baseline.inputTokens });
    }
    const density = results.find(({ passed }) => passed)?.density ?? null;
    if (density) await rememberDensity({ provider, model, density, setBy: 'calibration' });
    if (density && density !== 'text' && examiner.form === 'tool-output') await driver.notePagesRead(plan);
    return { provider, model, density, results, spentTokens: examiner.spentTokens };
  } finally {
    await driver.close();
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
  form: Evidence['form'] = 'tool-output';

  constructor(
    private readonly driver: Driver,
    private readonly plan: CalibrationPlan,
    private readonly material: Material,
  ) {}

  /** The page goes in just as it would in a handoff. */
  async sitAt(density: Density): Promise<Sitting> {
    const { png, text } = drawPage(
      this.material,
      density === 'text' ? 'standard' : density,
      agentOf(this.plan).profileOf(this.plan.model).pageFormat,
    );
    try {
      return await this.sit(density === 'text' ? [] : [png], density === 'text' ? text : '');
    } catch (error) {
      if (!isRejection(error) || this.form === 'quoted' || !this.driver.takesQuotes) throw error;
      this.form = 'quoted';
      return this.sitAt(density);
    }
  }

  async sit(pages: Buffer[], text: string, isSecondTry = false): Promise<Sitting> {
    const { value, fault, usage } = await holdQuiz(
      (question) => this.driver.askAside(this.plan, { form: this.form, pages, text }, question),
      this.material.questions,
    );
    this.spentTokens += usage.input + usage.output;
    if (value) return { marks: value, inputTokens: usage.input };
    if (!isSecondTry) return this.sit(pages, text, true);
    throw new PackedInError(
      `The reading test could not be marked, because ${fault}, twice.`,
      'Nothing was changed. Try again, or test another model.',
    );
  }
}
