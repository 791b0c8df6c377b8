import { webcrypto } from 'node:crypto';

export const ECDSA = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
// Its keys take longer to make, but an API server checks its signatures much faster, and checks one for each request.
export const RSA = {
  name: 'RSASSA-PKCS1-v1_5',
  modulusLength: 2048,
  publicExponent: new Uint8Array([1, 0, 1]),
  hash: 'SHA-256',
};

export type Algorithm = typeof ECDSA | typeof RSA;
export type Keys = Promise<webcrypto.CryptoKeyPair>;

export const newKeys = (algorithm: Algorithm): Keys =>
  webcrypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);
