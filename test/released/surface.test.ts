import assert from 'node:assert/strict';
import path from 'node:path';
import { readPinned, LATEST_RELEASE } from './machine';
import { assertKept, describeCommand, describeManifest, describeTools, fieldFacts } from './surface';

const ROOT = path.resolve(__dirname, '../..');

describe(`the surface of ${LATEST_RELEASE}`, () => {
  const released = readPinned(LATEST_RELEASE, 'surface.json');

  for (const command of Object.keys(released.commands)) {
    it(`keeps \`${command}\`, with its arguments and flags`, async () => {
      assertKept(released.commands[command], (await describeCommand(command)).facts);
    });
  }

  it('keeps every MCP tool and input, and requires no new input', async () => {
    const tools = await describeTools();
    assertKept(Object.keys(released.tools), Object.keys(tools));
    for (const name of Object.keys(released.tools)) {
      assertKept(released.tools[name].inputs, tools[name].inputs);
      const newlyRequired = tools[name].required.filter((input) => !released.tools[name].required.includes(input));
      assert.deepEqual(newlyRequired, [], `${name} now requires ${newlyRequired.join(', ')}`);
    }
  });

  it("keeps the editor's commands", () => assertKept(released.editorCommands, describeManifest(ROOT).editorCommands));

  it('keeps the settings, with their types and values', () =>
    assertKept(released.settings, describeManifest(ROOT).settings));
});

describe('comparing surfaces', () => {
  const released = fieldFacts({ id: 'a', pages: [{ width: 1 }], days: null });

  it('lets a field be added, and a null be filled', () => {
    assertKept(released, fieldFacts({ id: 'b', pages: [{ width: 2, height: 3 }], days: 7, extra: true }));
  });

  it('names a field that is gone or has another type', () => {
    assert.throws(() => assertKept(released, fieldFacts({ id: 'a', pages: [{ width: 1 }] })), /\.days/);
    assert.throws(
      () => assertKept(released, fieldFacts({ id: 'a', pages: [{ width: '1' }], days: 1 })),
      /\.pages\[\]\.width: number/,
    );
  });

  it("does not take a parent's help for that of a command that is gone", async () => {
    assert.deepEqual((await describeCommand('packedin memory gone')).facts, []);
  });
});
