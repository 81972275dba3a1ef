import path from 'node:path';

/** The path rules of the machine that wrote `sample`. A Windows session may be read on Linux, and the reverse. */
export function pathRulesFor(sample: string): path.PlatformPath {
  return /^(?:[A-Za-z]:[\\/]|\\\\)/.test(sample) ? path.win32 : path.posix;
}

/** `target` from `folder`, with forward slashes, or undefined if it lies outside. The folder itself is ''. */
export function relativeInside(folder: string, target: string): string | undefined {
  const rules = pathRulesFor(folder);
  if (rules !== pathRulesFor(target) || !rules.isAbsolute(target)) return undefined;
  const relative = rules.relative(withoutLongPathPrefix(folder), withoutLongPathPrefix(target));
  const parts = relative.split(rules.sep);
  return parts[0] === '..' || rules.isAbsolute(relative) ? undefined : parts.join('/');
}

export function isInside(folder: string, target: string): boolean {
  return relativeInside(folder, target) !== undefined;
}

function withoutLongPathPrefix(target: string): string {
  return target.replace(/^\\\\\?\\(?=[A-Za-z]:)/, '');
}
