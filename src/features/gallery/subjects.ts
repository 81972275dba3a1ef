// What a pack's pages are about, for its thumbnails and its list of files.
import path from 'node:path';
import type { Manifest } from '../../core/pack/manifest';
import { describeSubject, describeSubjects } from '../../core/pack/subjects';
import type { FileView, PageView } from './views';

const MOST_NAMED = 6;

type ManifestPage = Manifest['pages'][number];

export function describePages({ pages }: Manifest): PageView[] {
  return pages.map((page, index) => ({
    number: index + 1,
    width: page.width,
    height: page.height,
    caption: mainSubject(page),
    subjects: describeSubjects(page, MOST_NAMED),
  }));
}

/** Each file once, at the place where it starts. A pack of format 1 knows none. */
export function listFiles({ pages }: Manifest): FileView[] {
  const files = new Map<string, FileView>();
  for (const [index, { subjects }] of pages.entries()) {
    for (const { path: name, form, x, y, offset } of subjects) {
      if (name === undefined || files.has(name)) continue;
      files.set(name, { path: name, form, start: { page: index + 1, x, y, offset } });
    }
  }
  return [...files.values()];
}

/** What takes up the most of the page's height. */
function mainSubject(page: ManifestPage): string {
  const { subjects, height, topics } = page;
  const sized = subjects.map((subject, index) => ({ subject, size: (subjects[index + 1]?.y ?? height) - subject.y }));
  const main = sized.sort((one, other) => other.size - one.size)[0]?.subject;
  if (!main) return path.win32.basename(topics[0] ?? describeSubjects(page));
  if (main.kind === 'conversation') return main.kind;
  return main.path === undefined ? (main.title ?? describeSubject(main)) : path.win32.basename(main.path);
}
