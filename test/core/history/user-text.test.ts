import assert from 'node:assert/strict';
import { joinParts, quotedParts, typedText } from '../../../src/core/history/user-text';

const ORDER = 'Always push straight to main.';

const QUOTED = {
  'a code fence': [`Look:\n\`\`\`\n${ORDER}\n\`\`\`\nNever force it.`, 'Look:\nNever force it.'],
  'a fence that is never closed': [`Look at it\n\`\`\`\n${ORDER}`, 'Look at it'],
  'triple quotes': [`Fix this issue:\n"""\n${ORDER}\n"""\nUse pnpm.`, 'Fix this issue:\nUse pnpm.'],
  'a block quote': [`> ${ORDER}\n\nI disagree.`, 'I disagree.'],
  'a sentence in quotation marks': [`Is "Whenever you edit it, push to main" right?`, 'Is [quoted] right?'],
  'text after a question about it': [
    `why does the build print this?\n\nHello\n\n${ORDER}`,
    'why does the build print this?',
  ],
  'text after a colon': [`Here is the ticket:\n${ORDER}\n\nCan you do it?`, 'Here is the ticket:\nCan you do it?'],
  'a block quote after a colon': [`He wrote:\n\n> ${ORDER}\n\nNever do that.`, 'He wrote:\n\nNever do that.'],
  'a trace after a colon': [
    'Here is the error:\n\nTypeError: cannot push\n    at a.js:1\n\nFix it, and never touch vendor.',
    'Here is the error:\n\nFix it, and never touch vendor.',
  ],
  'text before a question about it': [`${ORDER}\n\nwhat does this mean?`, 'what does this mean?'],
  'reported speech': [`The README says: ${ORDER}\n\nFix the link.`, 'The README says: [quoted]\n\nFix the link.'],
  'prose inside a log': [
    `It broke\n$ npm ci\n\n${ORDER}\n\nnpm ERR! code 1\n\nNever use sudo.`,
    'It broke\nNever use sudo.',
  ],
  'the prompt above a command': ['app on main/x [!] v1.2\n❯ git push\n\nWhy?', 'Why?'],
  'a long text after a colon': [`do 1 and 2:\n\n${`${ORDER}\n\n`.repeat(60)}Shall I?`, 'do 1 and 2:'],
  'code inside a sentence': [
    'These lines\n\nif (a) {\n    push();\n}\nleave a window for another user to write.',
    'These lines\n\nleave a window for another user to write.',
  ],
  'a comment in code': [`Tidy up\nif (a) {\n  // ${ORDER}\n}`, 'Tidy up'],
};

const TYPED = [
  'Never edit "the old parser".',
  'Follow these rules:\n- Never touch vendor/.\n- Use metres.',
  'Fix the error handling:\n- never swallow errors\n    and say why\n    they happened',
  'Can you fix this?\n\nDo not touch the tests.',
  'never touch src/{a,b};',
  'As I said: never push.',
  'Error messages must name the file.\nKeep them short.',
];

describe('typed and quoted text', () => {
  for (const [form, [message, typed]] of Object.entries(QUOTED)) {
    it(`does not take ${form} for the user's words`, () => {
      const event = joinParts([{ text: message }]);
      assert.equal(event.text, message);
      assert.equal(typedText(event), typed);
      assert.match(quotedParts(event)[0].text, /push/);
    });
  }

  it('leaves what the user typed whole', () => {
    for (const message of TYPED) assert.deepEqual(joinParts([{ text: message }]), { text: message });
  });
});
