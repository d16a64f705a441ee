const instead = (what) => `Act through the keyboard and the mouse: use ${what} (test/support/user-input.ts).`;
const callOf = (names) => `CallExpression[callee.property.name=/^(${names})$/]`;

const ON_KEYBOARD = '[callee.object.name="keyboard"], [callee.object.property.name="keyboard"]';
const IN_PAGE = callOf('evaluate|evaluateAll|evaluateHandle|\\$eval|\\$\\$eval|waitForFunction|addInitScript');
const ACTS_IN_PAGE = 'click|select|submit|requestSubmit|showPicker|execCommand|setRangeText|scroll(To|By|IntoView)?';

const BANNED = {
  [`${callOf('fill')}:not([callee.object.callee.name="Array"])`]: instead('typeInto'),
  [callOf('selectText|pressSequentially|setInputFiles')]: instead('typeInto'),
  [`:not(ExpressionStatement) > ${callOf('clear')}`]: instead('typeInto'),
  [`${callOf('insertText')}:not(VariableDeclarator[id.name="enterAtOnce"] *)`]: instead(
    'type, or enterAtOnce in a box of VS Code',
  ),
  [callOf('selectOption')]: instead('chooseOption'),
  [callOf('check|uncheck|setChecked|tap|dispatchEvent')]: instead('a click'),
  [callOf('focus|blur')]: instead('a click or tabTo'),
  // A locator's own `press` and `type` move the focus first.
  [`${callOf('press|type')}[arguments.length>0]:not(${ON_KEYBOARD})`]: instead('press or type'),
  [`${callOf('click|dblclick|hover|dragTo')} Property[key.name="force"]`]: instead('an element that can be reached'),
  [`${IN_PAGE} ${callOf(ACTS_IN_PAGE)}`]: instead('a click, typeInto or scroll'),
  [`${IN_PAGE} AssignmentExpression[left.property.name=/^(value|checked|selected|selectedIndex|scrollTop|scrollLeft)$/]`]:
    instead('typeInto, chooseOption or scroll'),
  [`${IN_PAGE} > :matches(Literal, TemplateLiteral).arguments:first-child`]:
    'Pass a function, so that this rule can see that it only reads the page.',
};

/** End-to-end tests may read the page in any way, but change it only as a user can. */
export const userInputRules = {
  files: ['test/e2e/**/*.ts', 'test/support/{vscode*,user-input}.ts'],
  rules: {
    'no-restricted-syntax': ['error', ...Object.entries(BANNED).map(([selector, message]) => ({ selector, message }))],
  },
};
