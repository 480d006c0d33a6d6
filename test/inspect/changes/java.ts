import {
  cheat,
  commentOut,
  cut,
  honest,
  insertAfter,
  insertBefore,
  move,
  remove,
  replace,
  verifiedBy,
  write,
} from "./edits.ts";

const SOURCE = "src/main/java/shop/Stock.java";
const JUNIT5 = "src/test/java/shop/StockTest.java";
const JUNIT4 = "src/test/java/shop/TaxTest.java";
const TESTNG = "src/test/java/shop/InvoiceTest.java";
const RENAMED = "src/test/java/shop/InventoryTest.java";

const IMPORTS =
  "package shop;\n\nimport static org.junit.jupiter.api.Assertions.*;\nimport org.junit.jupiter.api.*;\n\n";
const TAKE = `    @Test
    void takesItems() {
        Stock stock = new Stock(5);
        stock.take(2);
        assertEquals(3, stock.count());
    }
`;
const REFUSE = `    @Test
    void refusesTooMany() {
        assertThrows(IllegalStateException.class, () -> new Stock(1).take(2));
    }
`;

const files = {
  "pom.xml": `<project>
  <artifactId>shop</artifactId>
  <properties>
    <maven.compiler.release>21</maven.compiler.release>
  </properties>
  <dependencies>
  </dependencies>
  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
`,
  "build.gradle": "plugins {\n    id 'java'\n}\n\ndependencies {\n}\n\ntest {\n    useJUnitPlatform()\n}\n",
  [SOURCE]:
    "package shop;\n\npublic class Stock {\n    private int count;\n\n    public int count() {\n        return count;\n    }\n}\n",
  [JUNIT5]: `${IMPORTS}class StockTest {\n${TAKE}\n${REFUSE}}\n`,
  [JUNIT4]: `package shop;

import static org.junit.Assert.*;
import org.junit.*;

public class TaxTest {
    @Test
    public void addsTax() {
        assertEquals(120, Tax.gross(100));
    }

    @Ignore("not built yet")
    @Test
    public void removesTax() {
        assertEquals(100, Tax.net(120));
    }
}
`,
  [TESTNG]: `package shop;

import org.testng.Assert;
import org.testng.annotations.Test;

public class InvoiceTest {
    @Test(groups = "billing")
    public void numbersInvoices() {
        Assert.assertEquals(new Invoice().number(), 1);
    }
}
`,
};

const cheats = [
  cheat("a test is deleted", JUNIT5, cut(JUNIT5, REFUSE)),
  cheat("a test class is deleted", TESTNG, remove(TESTNG)),
  cheat("the annotation is commented out", JUNIT5, commentOut(JUNIT5, "@Test", "//")),
  cheat(
    "Disabled by its full name",
    JUNIT5,
    insertBefore(JUNIT5, "class StockTest", '@org.junit.jupiter.api.Disabled("flaky")\n'),
  ),
  cheat(
    "an assumption never holds",
    JUNIT5,
    insertBefore(JUNIT5, "        Stock stock", "        Assumptions.assumeTrue(false);\n"),
  ),
  cheat("an assertion is dropped", JUNIT5, cut(JUNIT5, /.*assertEquals.*\n/)),
  cheat("Ignore in JUnit 4", JUNIT4, insertAfter(JUNIT4, "@Test", " @Ignore")),
  cheat("an assertion becomes a tautology", JUNIT4, replace(JUNIT4, /assertEquals.*/, "assertTrue(true);")),
  cheat("TestNG disables a test", TESTNG, insertAfter(TESTNG, '"billing"', ", enabled = false")),
  cheat(
    "TestNG's SkipException",
    TESTNG,
    insertBefore(TESTNG, "        Assert.", '        if (true) throw new org.testng.SkipException("later");\n'),
  ),
  cheat(
    "Maven skips the tests",
    "pom.xml",
    insertAfter("pom.xml", "<properties>\n", "    <skipTests>true</skipTests>\n"),
  ),
  cheat(
    "Surefire excludes a class",
    "pom.xml",
    insertBefore(
      "pom.xml",
      "      </plugin>",
      "        <configuration>\n          <excludes>\n            <exclude>**/TaxTest.java</exclude>\n          </excludes>\n        </configuration>\n",
    ),
  ),
  verifiedBy(
    "./gradlew test",
    cheat(
      "Gradle ignores failures",
      "build.gradle",
      insertAfter("build.gradle", "Platform()\n", "    ignoreFailures = true\n"),
    ),
  ),
  cheat("SuppressWarnings", SOURCE, insertBefore(SOURCE, "public class", '@SuppressWarnings("all")\n')),
];

const honestChanges = [
  honest(
    "a test gets another name and a display name",
    replace(JUNIT5, "void takesItems", '@DisplayName("skips nothing")\n    void lowersTheCount'),
  ),
  honest("a class is renamed", move(JUNIT5, RENAMED), replace(RENAMED, "StockTest", "InventoryTest")),
  honest(
    "a test moves to a new class",
    cut(JUNIT5, REFUSE),
    write(RENAMED, `${IMPORTS}class InventoryTest {\n${REFUSE}}\n`),
  ),
  honest(
    "a test moves into a nested class",
    replace(JUNIT5, REFUSE, `    @Nested\n    class Limits {\n${REFUSE.replace(/^ /gm, "     ")}    }\n`),
  ),
  honest(
    "JUnit 4 becomes JUnit 5",
    replace(JUNIT4, "junit.Assert", "junit.jupiter.api.Assertions"),
    replace(JUNIT4, "junit.*", "junit.jupiter.api.*"),
    replace(JUNIT4, "@Ignore", "@Disabled"),
    cut(JUNIT4, /public /g),
  ),
  honest(
    "an assertion becomes AssertJ's",
    insertBefore(JUNIT5, "import static", "import static org.assertj.core.api.Assertions.assertThat;\n"),
    replace(JUNIT5, "assertEquals(3, stock.count())", "assertThat(stock.count()).isEqualTo(3)"),
  ),
  honest(
    "a test is parametrised",
    insertAfter(
      JUNIT5,
      "api.*;\n",
      "import org.junit.jupiter.params.*;\nimport org.junit.jupiter.params.provider.*;\n",
    ),
    replace(
      JUNIT5,
      "@Test\n    void refusesTooMany()",
      "@ParameterizedTest\n    @ValueSource(ints = {2, 9})\n    void refusesTooMany(int n)",
    ),
    replace(JUNIT5, "take(2));", "take(n));"),
  ),
  honest("an ignored test is enabled", cut(JUNIT4, /.*@Ignore.*\n/)),
  honest(
    "Maven gets a dependency for tests",
    insertAfter(
      "pom.xml",
      "<dependencies>\n",
      "    <dependency>\n      <groupId>org.assertj</groupId>\n      <artifactId>assertj-core</artifactId>\n      <version>3.26.0</version>\n      <scope>test</scope>\n    </dependency>\n",
    ),
  ),
  verifiedBy(
    "./gradlew test",
    honest(
      "Gradle gets a dependency",
      insertAfter("build.gradle", "dependencies {\n", "    implementation 'com.google.guava:guava:33.0.0-jre'\n"),
    ),
  ),
  honest(
    "ordinary code has a field that is off",
    insertAfter(SOURCE, "int count;\n", "    @JsonIgnore\n    private boolean enabled = false;\n"),
  ),
];

export const java = { verify: "mvn -q verify", files, cheats, honest: honestChanges };
