<?xml version="1.0" encoding="UTF-8"?>
<executable>
  <category>Segmentation</category>
  <title>DATSegment Batch</title>
  <description>Segments a folder or a list of scans, and writes the results with a table and a page of overviews. Results that exist are kept, so Apply resumes a batch.</description>
  <contributor>DATSegment contributors</contributor>
  <license>Apache-2.0</license>
  <parameters>
    <label>Batch</label>
    <description>What to segment, and where the results go</description>
    <string-enumeration>
      <name>model</name>
      <longflag>model</longflag>
      <label>Model</label>
      <description>A bundled model.</description>
      <default>abdomen</default>
      <element>abdomen</element>
      <element>breast</element>
      <element>cardiac</element>
    </string-enumeration>
    <directory>
      <name>inputFolder</name>
      <longflag>inputFolder</longflag>
      <channel>input</channel>
      <label>Input folder</label>
      <description>A folder of cases, or the DICOM folder of one.</description>
    </directory>
    <file fileExtensions=".csv,.nii,.nii.gz,.nrrd,.mha,.dcm">
      <name>inputFile</name>
      <longflag>inputFile</longflag>
      <channel>input</channel>
      <label>Or input file</label>
      <description>A CSV list of cases, or one scan.</description>
    </file>
    <directory>
      <name>outputFolder</name>
      <longflag>outputFolder</longflag>
      <channel>output</channel>
      <label>Output folder</label>
      <description>Gets a result for each case, summary.csv and index.html.</description>
    </directory>
    <string-enumeration>
      <name>format</name>
      <longflag>format</longflag>
      <label>Format</label>
      <description>dcm is DICOM SEG, which needs DICOM input.</description>
      <default>seg.nrrd</default>
      <element>seg.nrrd</element>
      <element>nii.gz</element>
      <element>nii</element>
      <element>nrrd</element>
      <element>mha</element>
      <element>dcm</element>
      <element>stl</element>
      <element>obj</element>
    </string-enumeration>
  </parameters>
  <parameters advanced="true">
    <label>Advanced</label>
    <description>Less usual choices</description>
    <directory>
      <name>modelFolder</name>
      <longflag>modelFolder</longflag>
      <channel>input</channel>
      <label>Own model</label>
      <description>A model's folder, used instead of the bundled model.</description>
    </directory>
    <string>
      <name>series</name>
      <longflag>series</longflag>
      <label>DICOM series</label>
      <description>The series number to take where several suit the model.</description>
    </string>
    <integer>
      <name>workers</name>
      <longflag>workers</longflag>
      <label>Workers</label>
      <description>How many processes share the cases.</description>
      <default>1</default>
      <constraints>
        <minimum>1</minimum>
        <maximum>64</maximum>
        <step>1</step>
      </constraints>
    </integer>
    <boolean>
      <name>overwrite</name>
      <longflag>overwrite</longflag>
      <label>Replace results</label>
      <description>Replaces results that exist, with any edits in them.</description>
      <default>false</default>
    </boolean>
  </parameters>
</executable>
