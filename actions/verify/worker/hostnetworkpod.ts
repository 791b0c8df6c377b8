import { hostNetworkAction } from '../../../src/plan/hostNetwork.js';

export default hostNetworkAction('worker');
