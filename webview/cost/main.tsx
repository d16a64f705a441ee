import '@vscode/codicons/dist/codicon.css';
import '../styles/controls.css';
import '../styles/single-page.css';
import { createRoot } from 'react-dom/client';
import { editor } from '../connect.ts';
import { Cost } from './cost.tsx';
import './cost.css';
import { load } from './state.ts';

createRoot(document.getElementById('root')!).render(<Cost />);
// VS Code brings a page back after a reload only if it has a state.
editor.setState({});
void load();
