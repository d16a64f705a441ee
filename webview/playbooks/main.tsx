import '@vscode/codicons/dist/codicon.css';
import '../styles/controls.css';
import '../styles/markdown.css';
import '../styles/single-page.css';
import { createRoot } from 'react-dom/client';
import { editor } from '../connect.ts';
import { Playbooks } from './playbooks.tsx';
import './playbooks.css';
import { host } from './state.ts';

createRoot(document.getElementById('root')!).render(<Playbooks />);
// VS Code brings a page back after a reload only if it has a state.
editor.setState({});
void host.ready();
