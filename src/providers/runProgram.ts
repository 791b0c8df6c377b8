export { execute as runProgram } from './command/execute.js';
