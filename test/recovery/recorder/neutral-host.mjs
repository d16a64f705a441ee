// Preloaded into the recorded build, so that no recording holds the name of the machine that made it.
import { syncBuiltinESMExports } from 'node:module';
import os from 'node:os';

os.hostname = () => 'recorder';
syncBuiltinESMExports();
