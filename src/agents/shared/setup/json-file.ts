// Splices the text, because the edits of jsonc-parser would reformat the user's neighbouring entries.
import { findNodeAtLocation, parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { asRecord, parseJson } from '../../../support/json';
import { brokenFile, lineEndOf, type KeyPath, type SettingsFile, type Table } from './config-file';

/** A file of strict JSON. An agent would ignore one with comments or a byte order mark, and our entries with it. */
export class JsonFile implements SettingsFile {
  constructor(
    readonly path: string,
    public text: string,
  ) {
    if (text.trim() !== '') checkSyntax(path, text);
  }

  get data(): Table {
    return asRecord(parseJson(this.text));
  }

  set(keys: KeyPath, value: unknown): void {
    if (this.text.trim() === '') this.text = '{}\n';
    const node = this.nodeAt(keys);
    if (node) {
      this.splice(node.offset, endOf(node), JSON.stringify(value));
      return;
    }
    const holder = keys.slice(0, -1);
    if (!this.nodeAt(holder)) this.set(holder, {});
    this.addMember(holder, `${JSON.stringify(keys.at(-1))}: ${JSON.stringify(value)}`);
  }

  append(keys: KeyPath, item: unknown): void {
    if (this.nodeAt(keys)) this.addMember(keys, JSON.stringify(item));
    else this.set(keys, [item]);
  }

  remove(keys: KeyPath): void {
    const value = this.nodeAt(keys);
    const member = value?.parent?.type === 'property' ? value.parent : value;
    const container = member?.parent;
    if (!member || !container?.children) return;
    const index = container.children.indexOf(member);
    const [previous, next] = [container.children[index - 1], container.children[index + 1]];
    if (previous) this.splice(endOf(previous), endOf(member));
    else if (next) this.splice(member.offset, next.offset);
    else this.splice(container.offset + 1, endOf(container) - 1);
  }

  /** Adds a last member, on a line of its own. */
  private addMember(keys: KeyPath, member: string): void {
    const container = this.nodeAt(keys);
    if (!container) return;
    const indent = /^[ \t]+/m.exec(this.text)?.[0] ?? '  ';
    const newLine = (depth: number) => lineEndOf(this.text) + indent.repeat(depth);
    const line = newLine(keys.length + 1) + member;
    const last = container.children?.at(-1);
    if (last) this.splice(endOf(last), endOf(last), `,${line}`);
    else this.splice(container.offset + 1, endOf(container) - 1, line + newLine(keys.length));
  }

  private nodeAt(keys: KeyPath): Node | undefined {
    const root = parseTree(this.text);
    return root && findNodeAtLocation(root, keys);
  }

  private splice(start: number, end: number, replacement = ''): void {
    this.text = this.text.slice(0, start) + replacement + this.text.slice(end);
  }
}

function checkSyntax(file: string, text: string): void {
  if (text.startsWith('\uFEFF')) throw brokenFile(file, 'it starts with a byte order mark, which JSON does not allow');
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { disallowComments: true });
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split('\n').length;
    throw brokenFile(file, `line ${line} is not valid JSON (${printParseErrorCode(errors[0].error)})`);
  }
  if (root?.type !== 'object') throw brokenFile(file, 'it is not a JSON object');
}

function endOf(node: Node): number {
  return node.offset + node.length;
}
