import '@vscode/codicons/dist/codicon.css';
import '@xyflow/react/dist/base.css';
import './styles/controls.css';
import './styles/page.css';
import './styles/graph.css';
import './styles/inspector.css';
import { createRoot } from 'react-dom/client';
import { checked, textChanged } from './document.ts';
import { editor, host, listen } from './host.ts';
import { Page } from './page.tsx';
import { catchUp, focus } from './run/follow.ts';
import { notify } from './store.ts';

listen({
  textChanged,
  focus,
  failed: notify,
  runsChanged: () => void catchUp(),
  checked(entry) {
    checked(entry);
    void catchUp();
  },
});

createRoot(document.getElementById('root')!).render(<Page />);
host.ready().then((wanted) => focus({ ...editor.getState(), ...wanted }), notify);
