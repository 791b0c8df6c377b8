/** Real nodes have it from the start. Its name can never be that of a registry's image. */
export const BUSYBOX_IMAGE = 'kubecnfm.invalid/busybox:built-in';
