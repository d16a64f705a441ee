import '@vscode/codicons/dist/codicon.css';
import '@xyflow/react/dist/base.css';
import './styles/controls.css';
import './styles/page.css';
import './styles/graph.css';
import './styles/inspector.css';
import './styles/form.css';
import { createRoot } from 'react-dom/client';
import type { Focus } from '../src/vscode/canvas/protocol.ts';
import { checked, textChanged } from './document.ts';
import { exportGraph } from './export/export-graph.ts';
import { editor, host, listen } from './host.ts';
import { Page } from './page.tsx';
import { catchUp, focus, shows } from './run/follow.ts';
import { notify } from './store.ts';
import { cursorMoved, followSelection, textVisible } from './text-selection.ts';

function show(wanted: Focus): void {
  focus(wanted);
  if (wanted.exportAs) exportGraph(wanted.exportAs).catch(notify);
}

followSelection();
listen({
  textChanged,
  textVisible,
  cursorMoved,
  focus: show,
  shows,
  failed: notify,
  runsChanged: () => void catchUp(),
  checked(entry) {
    checked(entry);
    void catchUp();
  },
});

createRoot(document.getElementById('root')!).render(<Page />);
host.ready().then((wanted) => show({ ...editor.getState(), ...wanted }), notify);
