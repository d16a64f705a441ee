import { createRoot } from 'react-dom/client';
import type { Focus } from '../src/vscode/canvas/protocol.ts';
import { editor } from './connect.ts';
import { checked, textChanged } from './document.ts';
import { exportGraph } from './export/export-graph.ts';
import { askInputs, RunForm } from './forms/run-form.tsx';
import { host, listen } from './host.ts';
import { readLoops } from './loop/loop-state.ts';
import { Page } from './page.tsx';
import { compareWithFile } from './run/definition.ts';
import { catchUp, focus, shows } from './run/follow.ts';
import { readPins } from './run/rerun.ts';
import { fitStepDetails } from './run/step-details.ts';
import { notify, useCanvas } from './store.ts';
import { cursorMoved, followSelection, textVisible } from './text-selection.ts';
import '@vscode/codicons/dist/codicon.css';
import '@xyflow/react/dist/base.css';
import './styles/controls.css';
import './styles/page.css';
import './styles/graph.css';
import './styles/step-detail.css';
import './styles/inspector.css';
import './styles/form.css';
import './styles/cards.css';
import './styles/run.css';
import './styles/samples.css';
import './styles/markdown.css';

function show(wanted: Focus): void {
  if (wanted.ask) askInputs(wanted.ask);
  focus(wanted).catch(notify);
  if (wanted.exportAs) exportGraph(wanted.exportAs).catch(notify);
}

followSelection();
fitStepDetails();
listen({
  textChanged,
  diskChanged: ({ diskChange }) => useCanvas.setState({ diskChange }),
  textVisible,
  cursorMoved,
  focus: show,
  shows,
  failed: notify,
  runsChanged: () => void catchUp(),
  checked(entry) {
    checked(entry);
    Promise.all([readPins(entry.id), compareWithFile(), readLoops()]).catch(notify);
    void catchUp();
  },
});

createRoot(document.getElementById('root')!).render(
  <>
    <Page />
    <RunForm />
  </>,
);
host.ready().then((wanted) => show(wanted.runId ? wanted : { ...editor.getState(), ...wanted }), notify);
