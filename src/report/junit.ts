import { create } from 'xmlbuilder2';
import { printable } from '../input/quote.js';
import type { Report, StepReport } from './report.js';
import { repeatCommand } from './reproEnv.js';

interface TestCase {
  name: string;
  status: StepReport['status'];
  durationMs: number;
  message: string;
  details: string[];
}

const ELEMENTS = {
  failed: 'failure',
  error: 'error',
  interrupted: 'error',
  skipped: 'skipped',
  unsupported: 'skipped',
  passed: undefined,
};

// The library leaves what looks like an entity alone, so "&lt;" in a log line would be read back as "<".
const xml = (text: string): string => printable(text).replaceAll('&', '&amp;');
const seconds = (milliseconds: number): string => (milliseconds / 1000).toFixed(3);

export function renderJunit(report: Report): string {
  const cases = testCases(report);
  const count = (element: string): string => String(cases.filter(({ status }) => ELEMENTS[status] === element).length);
  const totals = {
    tests: String(cases.length),
    failures: count('failure'),
    errors: count('error'),
    time: seconds(report.durationMs),
  };
  const root = create({ version: '1.0', encoding: 'UTF-8' }).ele('testsuites', { name: 'kubecnfm', ...totals });
  const suite = root.ele('testsuite', {
    name: xml(report.plan),
    ...totals,
    skipped: count('skipped'),
    timestamp: report.startedAt.slice(0, 19),
  });
  for (const { name, status, durationMs, message, details } of cases) {
    const testCase = suite.ele('testcase', { name: xml(name), classname: xml(report.plan), time: seconds(durationMs) });
    const element = ELEMENTS[status];
    if (element === 'skipped') testCase.ele(element, { message: xml(message) });
    else if (element) {
      const text = [message, ...details, `Repeat with: ${repeatCommand(report)}`].join('\n');
      testCase.ele(element, { message: xml(message), type: status }).txt(xml(text));
    } else if (details.length) testCase.ele('system-out').txt(xml(details.join('\n')));
  }
  return `${root.end({ prettyPrint: true })}\n`;
}

function testCases(report: Report): TestCase[] {
  const cases = report.steps.map((step) => ({
    ...step,
    // CI systems tell test cases apart by name.
    name:
      report.steps.find(({ action }) => action === step.action) === step ? step.action : `${step.action} (${step.id})`,
    details: report.findings
      .filter((finding) => finding.step === step.id)
      .map((finding) => `${finding.severity} ${finding.kind}: ${finding.message}`),
  }));
  // A run can end badly without any one step doing so, and must not look green then.
  const explained = report.status === 'passed' || cases.some(({ status }) => status === report.status);
  return explained
    ? cases
    : [...cases, { name: 'run', status: report.status, durationMs: 0, message: report.message, details: [] }];
}
