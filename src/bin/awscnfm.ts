#!/usr/bin/env -S node --
// Without the `--`, Node takes `--env-file` for itself.
import { loadCli } from './launcher.js';

void loadCli().main('awscnfm');
