import { Option, type Command } from 'commander';
import { AGENT_IDS, type AgentId } from '../../core/history/model';
import { DENSITIES, type Density } from '../../core/pages/model';
import { counted, formatNumber } from '../../support/text';
import { JSON_FLAG, printNotice, printResult, type JsonOption } from './output';

interface RenderCommandOptions extends JsonOption {
  out: string;
  density: Density;
  agent?: AgentId;
  model?: string;
}

export function addRenderCommand(program: Command): void {
  program
    .command('render')
    .description('draw a text file on pages, with only its secrets left out')
    .argument('<file>', 'a text file in UTF-8 or UTF-16')
    .requiredOption('--out <dir>', 'the folder for the pages and their plain text')
    .addOption(new Option('--density <density>', 'the size of the type').choices(DENSITIES).default('standard'))
    .addOption(new Option('--agent <agent>', 'whose page size and prices to use').choices(AGENT_IDS))
    .option('--model <name>', "that agent's model")
    .option(...JSON_FLAG)
    .action(async (file: string, options: RenderCommandOptions) => {
      const { renderFile } = await import('../../core/pages/render-file');
      const { agentOf, DEFAULT_AGENT } = await import('../../agents/list');
      const profile = agentOf({ agent: options.agent ?? DEFAULT_AGENT.id }).profileOf(options.model);
      const result = await renderFile(file, options.out, options.density, profile);
      for (const warning of result.warnings) printNotice(warning);
      printResult(options, result, () =>
        result.textPath
          ? `Wrote the text to ${result.textPath}. The text density draws no pages.`
          : `Drew ${counted(result.pages.length, 'page')} in ${result.dir}, billed at ${formatNumber(result.tokens)} tokens.`,
      );
    });
}
