import assert from 'node:assert/strict';
import { KnownSecrets } from '../../src/support/known-secrets';
import { maskSecrets } from '../../src/support/secrets';

const mask = (text, command = '') => maskSecrets(text, new KnownSecrets(), command).text;

/** Each `§` is a secret. The values have one length, so that columns stay aligned. */
function assertMasked(output, command = '', values = ['Maple7Harbor', 'q8Zr2LxT9vKd', 'marzipanotte']) {
  for (const value of values)
    assert.equal(
      mask(output.replaceAll('§', value), command),
      output.replaceAll('§', '[secret]'),
      `${command}\n${output}`,
    );
}

describe('a value that its command names', () => {
  it('is masked, even where it is a plain word', () => {
    for (const command of [
      'echo $DB_PASSWORD',
      'cd app && source .env && echo "${DB_PASSWORD}"',
      `printf '%s\\n' "$API_TOKEN"`,
      'echo $env:DB_PASSWORD',
      'echo %DB_PASSWORD%',
      'printenv STRIPE_API_KEY',
      'docker exec db printenv POSTGRES_PASSWORD 2>/dev/null || echo missing',
      `docker compose exec db sh -c 'echo $MYSQL_ROOT_PASSWORD'`,
      'ssh prod "echo \\$DB_PASSWORD"',
      'cat /run/secrets/db_password',
      'sudo cat ~/.vault-token',
      'cat "$DB_PASSWORD_FILE"',
      'head -1 secrets/admin-password.txt',
      `sed -n '1,200p' secrets/db_password`,
      `awk '{print $1}' ~/.vault-token`,
      'grep . /run/secrets/db_password',
      'git show HEAD:secrets/db_password',
      'git -C app cat-file -p main:db_password',
      'jq -r .db.password config.json',
      `kubectl get secret db -o jsonpath='{.data.password}' | base64 -d`,
      'terraform output -raw db_password',
      'aws configure get aws_secret_access_key',
      'vault kv get -field=password secret/db',
      'gh auth token',
      'pass show work/db',
      'grep DB_PASSWORD .env | cut -d= -f2',
      `python -c "import os; print(os.environ['DB_PASSWORD'])"`,
      'node -p process.env.DB_PASSWORD',
      `psql -tAc 'select password from users'`,
    ])
      assertMasked('§\n', command);
  });

  it('is told from what else is printed', () => {
    assertMasked('ann:§@db', 'echo "$DB_USER:$DB_PASSWORD@$DB_HOST"');
    assertMasked('ann §', 'echo $DB_USER $DB_PASSWORD');
    assertMasked('1|ann|§\n2|bob|§', `sqlite3 app.db 'SELECT id, name, password FROM users'`);
    assertMasked('main\n§\nv22.1.0', 'git branch --show-current; echo $DB_PASSWORD; node -v', ['Maple7Harbor']);
    assertMasked('§', 'cat /run/secrets/stripe', ['Maple7Harbor']);
    assertMasked('§', 'echo $DB_PASSWORD', ['correct horse battery staple']);
    assertMasked('I ran:\n$ echo $DB_PASSWORD\n§\n$ ls\nsrc');
    assertMasked('<command>\necho $DB_PASSWORD\n</command>\n<result>\nExit code: 0\nOutput:\n§\n</result>');
    assertMasked('     1\t§', `nl -ba /run/secrets/db_password | sed -n '1,20p'`);
    assertMasked('     1\t§', 'cat -n secrets/api_token');
    assertMasked('1:§', 'rg -n . secrets/db_password');
    assertMasked('echo § > secrets/db_password');
  });

  it('is not seen where the command prints something else', () => {
    for (const [command, output] of [
      ['echo $DB_PASSWORD | wc -c', '1234'],
      ['echo ${DB_PASSWORD:+present}', 'present'],
      ['echo $PWD $MAX_TOKENS', 'project 128000'],
      ['printenv API_KEY || echo "nothing there"', 'nothing there'],
      ['cat /run/secrets/db_password', 'cat: /run/secrets/db_password: No such file or directory'],
      ['cat src/password.ts', 'export{hash2}'],
      [`sed -n '3p' bin/reset-password`, 'set -eu'],
      [`sed -n '/^name/s/user/password/p' notes`, 'name-password2'],
      ['rg -g "*.go" password src/auth', 'hash2password'],
      ['rg -l Open src/secrets/token', 'src/secrets/token/v2/Makefile'],
      ['git show -s --format=%s fix/password', 'Hash it twice'],
      ['ls src/auth', 'oauth2client'],
      ['echo $TOKEN | docker login --password-stdin', 'Succeeded'],
      [`sqlite3 app.db 'select count(password) from users'`, '1204'],
    ])
      assert.equal(mask(output, command), output);
  });
});

describe('a value whose file is named above it', () => {
  const diff = (before, after, hunk) => `diff --git a/f b/f\n--- ${before}\n+++ ${after}\n@@ -1 +1 @@\n${hunk}\n`;

  it('is masked in a diff, a patch, a here-document and a listing', () => {
    for (const text of [
      diff('/dev/null', 'b/secrets/db_password', '+§') + diff('a/VERSION', 'b/VERSION', '-maple7rc1\n+maple7rc2'),
      diff('a/.vault-token', 'b/.vault-token', '-§\n\\ No newline at end of file\n+§'),
      diff('a/secrets/db_password', '/dev/null', '-§'),
      '*** Begin Patch\n*** Add File: secrets/db_password\n+§\n*** Add File: a.txt\n+maple7rc1\n*** End Patch',
      '*** Update File: secrets/db_password\n@@\n-§\n+§',
      String.raw`apply_patch("*** Begin Patch\n*** Add File: secrets/db_password\n+§\n*** End Patch")`,
      `cat > secrets/db_password <<'EOF'\n§\nEOF\nmaple7rc1`,
      'cat <<EOF > secrets/db_password\n§\nEOF',
      'sudo tee /run/secrets/db_password <<EOF\n§\nEOF',
      '==> secrets/db_password <==\n§\n\n==> VERSION <==\nmaple7rc1',
    ])
      assertMasked(text);
    assertMasked('secrets/stripe:1:§\n/run/secrets/api_token:§', 'rg -n .', ['Maple7Harbor']);
  });

  it('is not seen in source code, or where a path is only mentioned', () => {
    for (const text of [
      diff('a/src/password.ts', 'b/src/password.ts', '+export{hash2}'),
      diff('/dev/null', 'b/reset-password', '+#!/bin/sh\n+set -eu\n+exec ./manage.py changepassword'),
      './secrets/db_password:/run/secrets/db_password:ro',
      'secrets/db_password:readonly',
      'cat > secrets/db_password <<EOF\n$DB_PASSWORD\nEOF',
    ])
      assert.equal(mask(text), text);
  });
});

describe("a value that its column's head names", () => {
  it('is masked, and the other columns stay', () => {
    for (const table of [
      ' id | name |   password\n----+------+--------------\n  1 | ann  | §\n  2 | bob  | §\n(2 rows)',
      '   password\n--------------\n §\n(1 row)',
      '+------+--------------+\n| user | password     |\n+------+--------------+\n| anna | § |\n+------+--------------+',
      '┌──────┬──────────┐\n│ user │ password │\n├──────┼──────────┤\n│ anna │ § │\n└──────┴──────────┘',
      'name  password\n----  ------------\nanna  §',
      'id|password|role\n1|§|admin',
      'user\tpassword\nanna\t§',
      'name,password,role\n"Lee, Ann",§,admin\nbob,"§",guest\neve,,guest',
      'Staff;;\n"Name";"DB Password";"Role"\n"anna";"§";"admin"',
      'name,password,\nanna,§,\n\n  \n"Bob\nLee",§,\neve,§,',
      'name, password\nanna, §',
      '     1\tname,password\n     2\tanna,§',
      '@@ -1,3 +1,3 @@\n id,name,password\n 1,ann,§\n-2,bob,§\n\\ No newline at end of file\n+2,bob,§',
      '@@ -1,2 +0,0 @@\n-name,password\n-anna,§',
      '@@ -8 +8 @@ id,db_password\n+7,§\n@@ -20 +20 @@ id,db_password\n+19,§',
      '*** Update File: users.csv\n@@\n name,password\n+anna,§',
      `INSERT INTO users (name, password, made) VALUES ('anna', '§', now()),\n('bob', '§', now());`,
      'COPY public.users (name, password) FROM stdin;\nanna\t§\n\\.',
    ])
      assertMasked(table);
    assertMasked('service,api_key\nbilling,§', '', ['q8Zr2LxT9vKd']);
  });

  it('is not seen in code, in a manual or in a schema', () => {
    for (const text of [
      'const {\n  user, password,\n  host, portNumber,\n} = options;',
      '| Secret | Use |\n| --- | --- |\n| `NPM_TOKEN` | Publishing |\n| DEPLOY_KEY2 | Releases |',
      'Password\n--------\nChoose a long one.',
      'pub mod onepassword;\npub mod plain;\npub mod vault;',
      '@@ -1,2 +1,3 @@\n   user, password,\n+  host, portNumber,',
      '@@ -8,2 +8,3 @@ def login(user, password)\n+  check(user, hashed)',
      'model,tokens\nlarge,128000',
      ' Column   | Type\n----------+------\n password | text\n email    | text',
      'name|text\npassword|text\nemail|text',
      'INSERT INTO users (name, password) VALUES (name, hashed);',
    ])
      assert.equal(mask(text), text);
  });
});
