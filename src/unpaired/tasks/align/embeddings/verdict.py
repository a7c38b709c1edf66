from unpaired.core.report import Finding, Report


def judge(checks, count, absent):
    return Report([Finding("partial", "")], checks._asdict())
