import type { Programs } from '../../agents/agent';
import type { AgentId } from '../../core/history/model';
import type { Density } from '../../core/pages/model';
import type { QuizMarks } from './quiz';

export interface CalibrationRequest extends Programs {
  /** The session whose provider, model and effort are tested. Without one, the agent's defaults are. */
  sessionPath?: string;
  model?: string;
}

export interface CalibrationPlan extends Programs {
  agent: AgentId;
  cwd?: string;
  provider: string;
  model: string;
  effort?: string;
  densities: Density[];
  /** What handoffs use now. */
  current: Density;
  calls: number;
  estimatedTokens: number;
}

export interface DensityResult extends QuizMarks {
  density: Density;
  passed: boolean;
  /** Input tokens that the provider reported with the page, less those that it reported without. */
  billedTokens: number;
}

export interface CalibrationResult {
  provider: string;
  model: string;
  /** The densest that passed. Null if none did, and then nothing was stored. */
  density: Density | null;
  results: DensityResult[];
  spentTokens: number;
}
