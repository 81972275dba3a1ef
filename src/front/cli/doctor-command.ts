import type { Command } from 'commander';
import { counted } from '../../support/text';
import { agrees, isInteractive } from './interaction';
import { JSON_FLAG, printResult, type JsonOption } from './output';

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('check each agent, its connection, the latest restore and the store, and say how to mend each')
    .option(...JSON_FLAG)
    .action(async (options: JsonOption) => {
      const { examine } = await import('../../features/doctor/examine');
      const { describeFindings } = await import('../../features/doctor/finding');
      const checks = await examine({ folders: [process.cwd()] });
      const ok = checks.every(({ status }) => status !== 'problem');
      printResult(options, { ok, checks }, () => describeFindings(checks));
      if (!ok) process.exitCode = 1;
      const packIds = checks.flatMap((finding) => finding.packIds ?? []);
      if (packIds.length === 0 || options.json || !isInteractive()) return;
      if (!(await agrees(`Remove the ${counted(packIds.length, 'pack')} with secrets now?`))) return;
      await (await import('./keeping-actions')).removePacks(packIds, { yes: true });
    });
}
