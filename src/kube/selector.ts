import type { V1LabelSelector } from '@kubernetes/client-node';

/** As Kubernetes reads it: an empty selector matches everything, and a missing one nothing. */
export function selects(selector: V1LabelSelector | undefined | null, labels: Record<string, string> = {}): boolean {
  if (!selector) return false;
  const { matchLabels = {}, matchExpressions = [] } = selector;
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => {
      const value = labels[key];
      const listed = value !== undefined && values.includes(value);
      return { In: listed, NotIn: !listed, Exists: value !== undefined, DoesNotExist: value === undefined }[operator];
    })
  );
}
