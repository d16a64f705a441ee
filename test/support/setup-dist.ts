import { bundle } from '../../scripts/bundle.mjs';

export const setup = () => bundle();
