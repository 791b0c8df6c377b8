import { applySettingAction } from '../../../src/evidence/manifests/actions.js';

export default applySettingAction('manifests');
