import api from './api.yaml?raw';
import audit from './audit.js.txt?raw';
import away from './away.yaml?raw';
import checks from './checks.yaml?raw';
import draft from './draft.yaml?raw';
import fix from './fix.yaml?raw';
import hello from './hello.yaml?raw';
import issue from './issue.yaml?raw';
import lint from './lint.yaml?raw';
import migrate from './migrate.yaml?raw';
import morningAudit from './morning-audit.yaml?raw';
import packages from './packages.yaml?raw';
import preview from './preview.yaml?raw';
import pullRequest from './pull-request.yaml?raw';
import release from './release.yaml?raw';
import review from './review.yaml?raw';

interface Starter {
  /** The name that is offered for the new workflow. */
  id: string;
  title: string;
  icon: string;
  description: string;
  text: string;
  /** Only for an agent script, which holds its own name. */
  scriptNamed?: (id: string) => string;
}

function starter(id: string, title: string, icon: string, text: string): Starter {
  return { id, title, icon, text, description: /^description: (.*)/.exec(text)![1]! };
}

export const starters: Starter[] = [
  starter('hello', 'Hello', 'smiley', hello),
  { id: 'workflow', title: 'Blank', icon: 'new-file', description: 'Start from an empty canvas', text: '' },
  starter('checks', 'Checks in parallel', 'checklist', checks),
  starter('release', 'Release with an approval', 'tag', release),
  starter('draft', 'Draft until I approve', 'comment-discussion', draft),
  starter('preview', 'Preview, then deploy', 'open-preview', preview),
  starter('review', 'Review a branch', 'sparkle', review),
  starter('fix-issue', 'Issue to pull request', 'git-pull-request-create', issue),
  starter('review-pr', 'Review a pull request', 'git-pull-request', pullRequest),
  starter('fix-tests', 'Fix until the tests pass', 'beaker', fix),
  starter('away', 'Work while you are away', 'bell', away),
  starter('lint', 'Lint on save', 'save', lint),
  starter('migrate', 'Migrate many files', 'git-merge', migrate),
  starter('morning-audit', 'Morning audit', 'calendar', morningAudit),
  starter('test-packages', 'For each package', 'package', packages),
  starter('fetch', 'Call an API', 'globe', api),
  {
    id: 'audit',
    title: 'Audit, as a script',
    icon: 'run-all',
    description: /description: '(.*)'/.exec(audit)![1]!,
    text: audit,
    scriptNamed: (id) => audit.replace("name: 'audit'", `name: '${id}'`),
  },
];
