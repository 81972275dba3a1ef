import type { Command } from 'commander';
import type { Pack } from '../../core/pack/manifest';
import { counted, formatNumber } from '../../support/text';
import { JSON_FLAG, printNotice, printResult, type JsonOption } from './output';
import { addPackOptions, SESSION_ARGUMENT, type PackFlags } from './pack-options';

export function addPackCommand(program: Command): void {
  addPackOptions(program.command('pack'))
    .description('pack a session into a briefing and pages, with no model')
    .argument(...SESSION_ARGUMENT)
    .option(...JSON_FLAG)
    .action(printPack);
}

async function printPack(session: string | undefined, options: PackFlags & JsonOption): Promise<void> {
  const { chooseSession } = await import('../../features/handoff/session-state');
  const { packSession } = await import('../../features/pack/pack-session');
  const { littleGainWarning } = await import('../../core/pack/gain');
  const pack = await packSession({
    sessionPath: await chooseSession(session),
    budget: options.budget,
    density: options.density,
  });
  const { id, dir, handoffPath, transcriptPath, pages, manifest } = pack;
  const { agent, tokens, density, budget, secretsMasked } = manifest;
  const warnings = [...manifest.warnings, littleGainWarning(manifest)].filter((warning) => warning !== undefined);
  const result = {
    id,
    agent,
    dir,
    handoffPath,
    transcriptPath,
    pages,
    tokens,
    budget,
    density,
    secretsMasked,
    warnings,
  };
  printResult(options, result, () => describePack(pack));
  if (!options.json) for (const warning of warnings) printNotice(`Note: ${warning}`);
}

function describePack({ id, pages, handoffPath, transcriptPath, manifest: { tokens, context, budget } }: Pack): string {
  const parts = `${formatNumber(tokens.pages)} on ${counted(pages.length, 'page')}, ${formatNumber(tokens.text)} as text`;
  return [
    `Pack     ${id}: ${formatNumber(tokens.total)} tokens of ${formatNumber(budget)} allowed (${parts})`,
    `Before   ${context.before === null ? 'unknown' : `${formatNumber(context.before)} tokens, as the session records`}`,
    `After    about ${formatNumber(context.after)} tokens with the agent's own instructions (estimate)`,
    `Pages    ${pages[0] ? pages[0].path.replace(/[\\/]01\.png$/, '') : 'none: the history is carried as text'}`,
    `Briefing ${handoffPath}`,
    `Archive  ${transcriptPath}`,
  ].join('\n');
}
