import { oneLine } from '../../../support/text';
import { describeSubject, type Subject } from '../../pack/subjects';
import type { Folders } from '../../work-tree/folders';
import { renderSections, type StateSection } from '../section';
import { textCost } from './fit';

const MOST_SUBJECTS = [Infinity, 8, 6, 5, 4, 3, 2, 1];

export interface IndexedPage {
  subjects: Subject[];
  height: number;
}

function largestFirst({ subjects, height }: IndexedPage): Subject[] {
  return subjects
    .map((subject, index) => ({ subject, size: (subjects[index + 1]?.y ?? height) - subject.y }))
    .sort((one, other) => other.size - one.size)
    .map(({ subject }) => subject);
}

/** Says which page shows what, with as many subjects for each as fit. */
export function indexSection(pages: IndexedPage[], folders: Folders, allowance: number): StateSection[] {
  const describe = (subject: Subject) =>
    describeSubject({ ...subject, path: subject.path && oneLine(folders.show(subject.path), 200) });
  for (const most of MOST_SUBJECTS) {
    const lines = pages.flatMap((page, index) => {
      const named = [...new Set(page.subjects.map(describe))];
      const main = largestFirst(page).map(describe);
      const kept = new Set([...new Set(main)].slice(0, most));
      const rest = named.length > most ? [`${named.length - most} more`] : [];
      return named.length > 0
        ? `page ${index + 1}: ${[...named.filter((name) => kept.has(name)), ...rest].join('; ')}`
        : [];
    });
    const section: StateSection = {
      id: 'index',
      title: 'Index of the pages',
      origin: 'derived',
      body: lines.join('\n'),
    };
    if (lines.length > 0 && textCost(renderSections([section])) <= allowance) return [section];
  }
  return [];
}
