// What the list of records and the graph show, as plain data.
import { counted } from '../../support/text';
import { type Focus, type Neighbourhood, neighbourhoodOf, recordDetails, recordFacts, searchRecords } from './browse';
import { RECORD_KINDS } from './kinds';
import { readWeighedMemory } from './learning/later-words';
import type { Project } from './project';
import { standingOf } from './standing';

/** The view lists this many of each kind. A search finds the rest. */
const MOST_LISTED = 200;

export interface GraphUpdate {
  focus: Focus;
  title: string;
  facts: string;
  details: string;
  actions: ('confirm' | 'source' | 'edit' | 'forget' | 'open')[];
  neighbourhood: Neighbourhood | undefined;
}

export async function listRecords({ project, query }: { project: Project; query: string }) {
  const { records, problems } = await readWeighedMemory(project);
  const found = searchRecords(records, query);
  const groups = (['unsettled', 'suggestion', ...RECORD_KINDS, 'retired'] as const).map((kind) => {
    const ofKind = found.filter((record) => (standingOf(record) ?? record.kind) === kind);
    const listed = ofKind.slice(0, MOST_LISTED);
    const rows = listed.map((record) => ({
      record,
      standing: standingOf(record),
      facts: recordFacts(record),
      details: recordDetails(record),
    }));
    return { kind, count: ofKind.length, rows };
  });
  return { groups: groups.filter(({ count }) => count > 0), problems };
}

export async function viewGraph({ project, focus }: { project: Project; focus: Focus }): Promise<GraphUpdate> {
  const { records } = await readWeighedMemory(project);
  const empty = { focus, facts: '', details: '', actions: [], neighbourhood: neighbourhoodOf(records, focus) };
  if ('file' in focus) {
    const about = records.filter(({ files }) => files.some(({ path }) => path === focus.file));
    return { ...empty, title: focus.file, facts: `File · in ${counted(about.length, 'record')}`, actions: ['open'] };
  }
  const record = records.find(({ id }) => id === focus.recordId);
  if (!record) return { ...empty, title: 'This record is no longer in memory.' };
  const actions: GraphUpdate['actions'] = record.source ? ['source', 'edit', 'forget'] : ['edit', 'forget'];
  if (standingOf(record)) actions.unshift('confirm');
  return { ...empty, title: record.text, facts: recordFacts(record), details: recordDetails(record), actions };
}
