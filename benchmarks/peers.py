"""What the benchmarks share: the comgen binary, the trainer, and Checkstyle from Maven."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COMGEN = Path(os.environ.get("COMGEN", ROOT / "target/release/comgen"))
TRAINER = Path(os.environ.get("TRAINER", ROOT / "trainer/run"))
CHECKSTYLE_VERSION = "14.4.0"
CHECKSTYLE = ROOT / f"target/checkstyle-{CHECKSTYLE_VERSION}"


def checkstyle(checks: str, scratch: Path) -> list[str]:
    """The command that runs these `<module>` elements. JAVA_HOME must name a JDK 21 or later."""
    if not (CHECKSTYLE / "classpath").exists():
        CHECKSTYLE.mkdir(parents=True, exist_ok=True)
        (CHECKSTYLE / "pom.xml").write_text(
            "<project><modelVersion>4.0.0</modelVersion><groupId>comgen</groupId><artifactId>peer</artifactId>"
            "<version>1</version><dependencies><dependency><groupId>com.puppycrawl.tools</groupId>"
            f"<artifactId>checkstyle</artifactId><version>{CHECKSTYLE_VERSION}</version>"
            "</dependency></dependencies></project>"
        )
        subprocess.run(
            ["mvn", "-q", "-B", "dependency:build-classpath", "-Dmdep.outputFile=classpath"], cwd=CHECKSTYLE, check=True
        )
    (scratch / "checkstyle.xml").write_text(
        '<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "configuration_1_3.dtd">'
        '<module name="Checker"><property name="haltOnException" value="false"/>'
        f'<property name="fileExtensions" value="java"/><module name="TreeWalker">{checks}</module></module>'
    )
    java = Path(os.environ["JAVA_HOME"], "bin/java") if "JAVA_HOME" in os.environ else "java"
    main = "com.puppycrawl.tools.checkstyle.Main"
    return [str(java), "-cp", (CHECKSTYLE / "classpath").read_text(), main, "-c", str(scratch / "checkstyle.xml")]


def output(command: list[str], folder: Path) -> str:
    """What a command prints. A linter's exit status only says that it found something."""
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False).stdout
