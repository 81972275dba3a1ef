import assert from 'node:assert/strict';
import { addHooks, listHooks, removeEmptyGroups, removeHooks } from '../../../../src/agents/codex/setup/hook-entries';
import { JsonFile } from '../../../../src/agents/shared/setup/json-file';
import { launcherPath } from '../../../../src/agents/shared/setup/launcher';
import * as server from '../../../../src/agents/codex/setup/server-entry';
import { TomlFile } from '../../../../src/agents/shared/setup/toml-file';

const COMMAND = "'/store/bin/packedin' hook";
const OWN_GROUP = { matcher: 'Bash', hooks: [{ type: 'command', command: 'notify' }] };
const OWN_TABLES = '# Tell me\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "notify"\n';

function edited(File, text, ...edits) {
  const file = new File('f', text);
  for (const edit of edits) edit(file);
  return file;
}
const addOurHooks = (file) => addHooks(file, COMMAND);

describe('editing config.toml', () => {
  const add = [server.addServer, server.addDirectTools, addOurHooks];
  const remove = [removeHooks, server.removeDirectTools, server.removeServer];
  const configs = {
    'no file': '',
    'comments and other servers': '# Mine\nmodel = "x" # why\n\n[mcp_servers.other]\ncommand = "o"\n# the end\n',
    'CRLF and a byte order mark': '\uFEFF[tui]\r\n# Mine\r\nanimations = false\r\n',
    'no last line end': 'model = "x"',
    'blank lines at the end': 'model = "x"\n\n\n',
    'our header inside a string': 'notes = """\n[mcp_servers.packedin]\nkeep me\n"""\nbig = 9007199254740993\n',
    'dotted keys': 'mcp_servers.a.command = "a"\nfeatures.apps = false\n\n[tui]\nx = 1.0\n',
    'inline tables': 'day = 2026-01-02\nmcp_servers = { a = { command = "a" } } # mine\nfeatures = { apps = false }\n',
    'hooks as tables': `${OWN_TABLES}\n[hooks.state."a"]\ntrusted_hash = "b"\n`,
    'hooks inline': '[hooks]\nStop = [{ hooks = [{ type = "command", command = "notify" }] }]\n',
  };
  for (const [name, text] of Object.entries(configs)) {
    it(`adds once and removes to the byte: ${name}`, () => {
      const added = edited(TomlFile, text, ...add);
      assert.equal(added.data.mcp_servers.packedin.command, launcherPath());
      assert.equal(listHooks(added).filter(({ isOurs }) => isOurs).length, 5);
      assert.equal(edited(TomlFile, added.text, ...add).text, added.text);
      assert.equal(edited(TomlFile, added.text, ...remove).text, text);
    });
  }

  it("updates an old entry, and keeps the user's additions and the comments after it", () => {
    const after = '\n# [mcp_servers.off]\n# command = "off"\n\n# Screen\n[tui]\nx = 1\n';
    const old = `[mcp_servers."packedin"]\ncommand = "old"\ntool_timeout_sec = 5\n${after}`;
    const updated = edited(TomlFile, old, server.addServer);
    const { command, tool_timeout_sec } = updated.data.mcp_servers.packedin;
    assert.deepEqual([command, tool_timeout_sec], [launcherPath(), 5]);
    assert.equal(edited(TomlFile, updated.text, server.removeServer).text, after);
  });

  it("removes our group from between two of the user's", () => {
    const text = `${edited(TomlFile, OWN_TABLES, addOurHooks).text}\n${OWN_TABLES}`;
    assert.equal(edited(TomlFile, text, removeHooks).text, `${OWN_TABLES}\n${OWN_TABLES}`);
  });

  it("leaves the user's own settings for code mode alone", () => {
    for (const text of ['[features]\ncode_mode = true\n', '[features.code_mode]\nenabled = true\n']) {
      for (const edit of [server.addDirectTools, server.removeDirectTools]) {
        assert.equal(edited(TomlFile, text, edit).text, text);
      }
    }
  });
});

describe('editing hooks.json', () => {
  const own = { hooks: { PostToolUse: [OWN_GROUP], PreToolUse: [OWN_GROUP] } };
  const files = {
    'one line': JSON.stringify(own),
    'tabs and CRLF': JSON.stringify(own, null, '\t').replaceAll('\n', '\r\n'),
  };
  for (const [name, text] of Object.entries(files)) {
    it(`adds once and removes to the byte: ${name}`, () => {
      const added = edited(JsonFile, text, addOurHooks);
      assert.equal(added.data.hooks.PostToolUse.at(-1).hooks[0].command, COMMAND);
      assert.equal(edited(JsonFile, added.text, addOurHooks).text, added.text);
      assert.equal(edited(JsonFile, added.text, removeHooks).text, text);
    });
  }

  it('changes and removes only our handler in a group that the user shares with it', () => {
    const shared = (...hooks) => JSON.stringify({ hooks: { Stop: [{ hooks: [...hooks, ...OWN_GROUP.hooks] }] } });
    const text = shared({ type: 'command', command: "'/moved/bin/packedin' hook" });
    const { Stop } = edited(JsonFile, text, addOurHooks).data.hooks;
    assert.deepEqual(Stop, [{ hooks: [{ type: 'command', command: COMMAND }, ...OWN_GROUP.hooks] }]);
    assert.equal(edited(JsonFile, text, removeHooks).text, shared());
  });

  it('removes a group that only held a place', () => {
    const text = JSON.stringify({ hooks: { Stop: [{ hooks: [] }, OWN_GROUP] } });
    assert.deepEqual(edited(JsonFile, text, (file) => removeEmptyGroups(file, 'Stop')).data.hooks.Stop, [OWN_GROUP]);
  });
});
