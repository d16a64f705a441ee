const READING = ['read', 'grep', 'glob', 'external_directory'];

/**
 * Denies all but reading. The agent's rules on reading are repeated, since a plain "allow" would overrule its denials.
 * `field` is where a rule of this version names what it is about.
 */
export function readOnlyRules<Field extends string, Rule extends Record<Field, string>>(
  rules: readonly Rule[],
  field: Field,
  denyAll: Rule,
): Rule[] {
  const kept = rules.flatMap((rule) =>
    READING.filter((name) => rule[field] === name || rule[field] === '*').map((name) => ({ ...rule, [field]: name })),
  );
  return [denyAll, ...kept];
}
