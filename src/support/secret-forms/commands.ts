// Passwords given to programs, under flags that mean something else to other programs.
import { anyOf, wordList } from '../word-lists';
import { classifyName } from './names';
import { isLocation, isPlaceholder, matchAt, matchesOf, readValue, type Stretch } from './values';

/** Programs, and what stands before the password among their arguments. */
const OPTIONS: [programs: string, option: RegExp][] = [
  ['mysql, mysqldump, mysqladmin, mysqlimport, mysqlcheck, mariadb, mariadb-dump, 7z, 7za, rar, unrar', / -p(?=\S)/],
  ['sshpass', /^(?: -[ev])* -p ?/],
  ['docker login, podman login, registry login, az login, oc login, cf login, cqlsh, useradd', / -p[ =]/],
  ['mongo, mongosh, mongodump, mongorestore, mongoexport, mongoimport', / -p /],
  ['redis-cli, valkey-cli', / (?:-a|AUTH) /],
  ['sqlcmd, bcp, zip, unzip, mosquitto_pub, mosquitto_sub, ipmitool', / -P ?/],
  ['ldapsearch, ldapadd, ldapmodify, ldapdelete, ldapwhoami, add-generic-password', / -w /],
  [
    'curl, http, https, xh',
    / (?:-[a-zA-Z]{0,4}[uU] ?|--user[ =]|--proxy-user |-a |--auth[ =])["']?[^\s:"']{1,100}:(?!\/\/)/,
  ],
  ['curl', / (?:-u|--user) ["']?(?=[\w-]{20,200}:[\s"'])/],
  ['plink, pscp, putty', / -pw /],
  ['xfreerdp', / \/p:/],
  ['net use', / \/user:\S+ (?!\/)/],
  ['lftp', / -u ["']?[^\s,]{1,100},/],
  ['smbclient, rpcclient', / -U ?["']?[^\s%]{1,100}%/],
  ['openssl', / (?:-k |-pass(?:in|out|word)? ["']?pass:)/],
  ['ssh-keygen', / -[NP] /],
  ['htpasswd', /^(?= -\w*b| -\w+ -\w*b)(?: -\w*n\w* \S+|(?: -\w+)+ \S+ \S+) /],
  ['rabbitmqctl', / (?:add_user|change_password) \S+ /],
  ['net user', /^ \S+ (?!\/)/],
  ['wpa_passphrase', /^ (?:"[^"]*"|'[^']*'|\S+) /],
  ['nmcli', / (?:password|wifi-sec\.psk) /],
  ['mysqladmin', / password /],
  ['mosquitto_passwd', /^(?: -c)? -b(?: -c)? \S+ \S+ /],
  ['mc alias set', /^ \S+ http\S+ \S+ /],
  ['snmpwalk, snmpget', / -[cA] /],
  ['vault login', /^ (?!-|\w+=)(?=\S*\d)/],
];

const PROGRAM_OPTIONS = OPTIONS.flatMap(([programs, option]) => wordList(programs).map((name) => ({ name, option })));
const PROGRAM = new RegExp(String.raw`\b(${anyOf(...OPTIONS.map(([programs]) => programs))})(?:\.exe)?(?= )`, 'g');
/** Up to the next command. A line that ends with a backslash goes on. */
const ARGUMENTS = /(?:\\\n|(?! \|| &&|; )[^\n]){0,400}/y;

const READERS = anyOf(
  'sudo -S, chpasswd, sudo chpasswd, passwd --stdin, [^\\n|]{0,120}--(?:password-stdin|with-token)',
  '(?:docker|podman) secret create, gh secret set, wrangler secret put, gcloud secrets (?:create|versions add)',
);
const PIPED = new RegExp(
  String.raw`\b(?:echo(?: -n)?|printf(?: '%s')?) (?=[^\n|]{4,200}\| ?${READERS})(?:["']?\w{1,40}:(?=[^\n|]{4,200}\|[^\n|]{0,10}chpasswd))?`,
  'g',
);

/** A value that is written to a file with a secret's name. */
const SAVED =
  /\b(?:echo(?: -n)?|printf(?: '%s')?) (?=[^\s=]{4,200}={0,2}["']? ?> ?(?:\S{0,200}\/)?\.?([\w-]{1,60})(?:\.txt)?(?![\w./-]))/g;

export function findInCommands(text: string): Stretch[] {
  const saved = matchesOf(SAVED, text).filter(({ 1: file = '' }) => {
    const meaning = classifyName(file);
    return meaning && !meaning.isDoubtful && meaning.kind !== 'key';
  });
  const starts = [...matchesOf(PIPED, text), ...saved].map(({ index, 0: whole }) => index + whole.length);
  for (const { index, 0: whole, 1: program = '' } of matchesOf(PROGRAM, text)) {
    const from = index + whole.length;
    const given = matchAt(ARGUMENTS, text, from)?.[0] ?? '';
    for (const { name, option } of PROGRAM_OPTIONS) {
      const match = name === program && option.exec(given);
      if (match) starts.push(from + match.index + match[0].length);
    }
  }
  return starts.flatMap((start) => {
    const value = readValue(text, start);
    const isPassword = value && value.text.length >= 4 && !/^-|^pass(?:word)?$/i.test(value.text);
    return isPassword && !isPlaceholder(value.text) && !isLocation(value.text) ? [value.stretch] : [];
  });
}
