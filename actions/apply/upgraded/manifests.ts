import { applySettingAction } from '../../../src/evidence/manifests/actions.js';

export default applySettingAction('upgradedManifests');
