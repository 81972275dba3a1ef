// Names the files that the agent knows and the pack leaves out, so that it can ask for the very lines that it needs.
import { oneLine } from '../../../support/text';
import type { Folders } from '../../work-tree/folders';
import { renderSections, type StateSection } from '../section';
import { Sheet, textCost } from './fit';

const HEADING = 'Latest used first, with definitions by line. Read the lines that you need before you edit:';
const DEFINITIONS_A_FILE = 5;
/** The first files get their definitions even if others then go unnamed. */
const DETAILED_SHARE = 0.35;

export interface MappedFile {
  path: string;
  /** Such as `120 lines`, where it is known. */
  size?: string;
  /** Some of it is in the pack. */
  isPartlyHeld: boolean;
  /** Those that are left out, the main ones first. */
  definitions: { name: string; line: number }[];
}

export function mapSection(files: MappedFile[], folders: Folders, allowance: number): StateSection[] {
  const section: StateSection = { id: 'map', title: 'Map of the files left out', origin: 'derived', body: '' };
  const sheet = new Sheet(allowance - textCost(renderSections([section])));
  const names = files.map(({ path, size, isPartlyHeld }) => {
    const notes = [size, isPartlyHeld && 'partly held'].filter(Boolean).join(', ');
    return `- ${oneLine(folders.show(path), 200)}${notes && ` (${notes})`}`;
  });
  const spare = sheet.left - textCost([HEADING, ...names].join('\n')) - 2 * names.length - 10;
  let room = Math.max(spare, sheet.left * DETAILED_SHARE);
  const lines = files.map(({ definitions }, index) => {
    const main = definitions.slice(0, DEFINITIONS_A_FILE).sort((one, other) => one.line - other.line);
    const detail = main.length > 0 ? `: ${main.map(({ name, line }) => `${name} ${line}`).join(', ')}` : '';
    room -= textCost(detail);
    return `${names[index]}${room >= 0 ? detail : ''}`;
  });
  sheet.list(HEADING, lines);
  return sheet.text ? [{ ...section, body: sheet.text }] : [];
}
