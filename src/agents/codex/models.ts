import type { ModelProfile } from '../../core/pack/profile';

/** The same for all of Codex's models. Pages are priced by OpenAI's published formula. */
export const CODEX_PROFILE: ModelProfile = {
  agent: 'codex',
  // Codex passes a PNG on as it is, whatever its bytes.
  pageFormat: { width: 2048, height: 2048, patchSide: 32, tokensPerPatch: 1.2, mostBytes: Number.MAX_SAFE_INTEGER },
  usualWindowTokens: 258_400,
  instructionTokens: 16_800,
  textPrice: 1,
  keepsUserMessages: true,
};
