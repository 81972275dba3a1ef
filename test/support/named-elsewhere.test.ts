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
      ['echo $TOKEN | docker login --password-stdin', 'Succeeded'],
      [`sqlite3 app.db 'select count(password) from users'`, '1204'],
    ])
      assert.equal(mask(output, command), output);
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
      'model,tokens\nlarge,128000',
      ' Column   | Type\n----------+------\n password | text\n email    | text',
      'name|text\npassword|text\nemail|text',
      'INSERT INTO users (name, password) VALUES (name, hashed);',
    ])
      assert.equal(mask(text), text);
  });
});
