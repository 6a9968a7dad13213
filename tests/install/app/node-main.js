import { bothWays } from './both-ways.js';

console.log(JSON.stringify(bothWays()));
