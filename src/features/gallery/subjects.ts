// What a pack's pages are about, for its thumbnails and its list of files.
import path from 'node:path';
import type { Manifest } from '../../core/pack/manifest';
import { describeSubjects, type Subject } from '../../core/pack/subjects';
import { absolutePath } from '../../core/work-tree/folders';
import { relativeInside } from '../../support/paths';
import type { FileView, PageView } from './views';

const MOST_NAMED = 6;
/** They must fit under a thumbnail. */
const CAPTIONS = { conversation: 'conversation', file: 'file', results: 'results', other: 'output' };
/** A program and its subcommand, such as `git diff`. */
const PROGRAM = /^(?!cd )[a-z]+(?: [a-z]+)?(?= |$)/i;

type ManifestPage = Manifest['pages'][number];

export function describePages(manifest: Manifest): PageView[] {
  return withShortPaths(manifest).map((page, index) => ({
    number: index + 1,
    width: page.width,
    height: page.height,
    caption: mainSubject(page),
    subjects: describeSubjects(page, MOST_NAMED),
  }));
}

/** Each file once, at the place where it starts. A pack of format 1 knows none. */
export function listFiles(manifest: Manifest): FileView[] {
  const files = new Map<string, FileView>();
  for (const [index, { subjects }] of withShortPaths(manifest).entries()) {
    for (const { path: name, form, x, y, offset } of subjects) {
      if (name === undefined || files.has(name)) continue;
      files.set(name, { path: name, form, start: { page: index + 1, x, y, offset } });
    }
  }
  return [...files.values()];
}

/** The briefing names files from the folder in which the session last worked, which is often not where it started. */
function withShortPaths({ pages, cwd, root = cwd }: Manifest): ManifestPage[] {
  const shorten = (file: string) => (root && relativeInside(root, absolutePath(file, cwd))) || absolutePath(file, cwd);
  return pages.map((page) => ({
    ...page,
    subjects: page.subjects.map((subject) => ({
      ...subject,
      path: subject.path && shorten(subject.path),
      title: root ? subject.title?.replaceAll(`${root}/`, '') : subject.title,
    })),
  }));
}

/** What takes up the most of the page's height. */
function mainSubject(page: ManifestPage): string {
  const { subjects, height, topics } = page;
  const sizes = new Map<string, number>();
  for (const [index, subject] of subjects.entries()) {
    const caption = captionOf(subject);
    sizes.set(caption, (sizes.get(caption) ?? 0) + (subjects[index + 1]?.y ?? height) - subject.y);
  }
  const [main] = [...sizes].sort(([, one], [, other]) => other - one);
  return main?.[0] ?? path.win32.basename(topics[0] ?? describeSubjects(page));
}

function captionOf({ kind, path: file, title = '' }: Subject): string {
  return file === undefined ? (PROGRAM.exec(title)?.[0] ?? CAPTIONS[kind]) : path.win32.basename(file);
}
