// This runs in processes that Claude Code started, so their variables are the session's own, its settings' included.
import type { ThreadLimits } from '../../../core/history/model';
import { readFinding, tryEndpoint } from '../../shared/limits/image-support';
import type { Inquiry, LimitedThread, Limits } from '../../shared/limits/thread-limits';
import { compactionTokens } from '../logs/window';
import { isKnownModel, profileOf } from '../models';
import { endpointOf, probeImages } from './image-support';

/** The cap on a result, unless MAX_MCP_OUTPUT_TOKENS says otherwise. */
const USUAL_CAP = 25_000;
/**
 * Claude Code estimates a result at four characters a token and 1,600 tokens an image. Below half the cap it looks no
 * closer, and a page really costs up to three times that. So this much text and these images stay below the half.
 */
const WITHIN_USUAL_CAP = { tokens: 7000, images: 4 };

const EDITING =
  'Edit or Write may refuse a file as not read. Reading one line of it (limit 1) is enough, if you have its text here.';

export const limits: Limits = { read };

async function read({ settings, windowTokens }: LimitedThread, { asks }: Inquiry): Promise<ThreadLimits> {
  const { model = '' } = settings;
  const share = Math.min(1, (Number(process.env.MAX_MCP_OUTPUT_TOKENS) || USUAL_CAP) / USUAL_CAP);
  const toolResultImages = Math.floor(WITHIN_USUAL_CAP.images * share);
  const takesImages = toolResultImages > 0 && (await endpointTakesImages(model, asks));
  return {
    takesImages,
    takesPages: takesImages,
    toolResultTokens: Math.floor(WITHIN_USUAL_CAP.tokens * share),
    toolResultImages,
    advice: EDITING,
    compactionTokens: compactionTokens(windowTokens ?? profileOf(model).usualWindowTokens),
    keepsUserImages: false,
  };
}

async function endpointTakesImages(model: string, asks = false): Promise<boolean> {
  const { key, isAnthropic } = endpointOf();
  if (isAnthropic && isKnownModel(model)) return true;
  if (asks && model) await tryEndpoint(key, model, (onAsked) => probeImages(model, onAsked));
  return (await readFinding(key, model))?.takesImages ?? false;
}
