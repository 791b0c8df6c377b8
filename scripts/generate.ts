import { writeFileSync } from 'node:fs';
import { generatedFiles } from './generatedFiles.js';

for (const [path, content] of Object.entries(await generatedFiles())) writeFileSync(path, content);
