import '@vscode/codicons/dist/codicon.css';
import '../styles/controls.css';
import { createRoot } from 'react-dom/client';
import { Inbox } from './inbox.tsx';
import './inbox.css';
import { host } from './state.ts';

createRoot(document.getElementById('root')!).render(<Inbox />);
void host.ready();
